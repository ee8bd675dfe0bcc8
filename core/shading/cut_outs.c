/* Bakes cut-outs for the tracer. It is the mask that is filtered over each cell, and not the opacity: a mean
 * of 0 or 1 shows that all texels there are alike, whatever the shader makes of those between. */
#include "shading/partial_run.h"
#include "shading/ray_service.h"

/* The cells and a margin of one, in grids of a few rows. */
enum { SIDE = PAIL_CUT_OUT_SIZE + 2, ROWS = PAIL_GRID_MAX_POINTS / SIDE, POINTS = ROWS * SIDE };

G_STATIC_ASSERT(SIDE % ROWS == 0 && POINTS % PAIL_LANES == 0);

/* Less than a step of an 8-bit map. */
#define TOLERANCE 0x1p-9f

/* ---- A grid of cells, whose u and v count them */

typedef struct {
    PailGrid grid;
    int first_row;
} CellGrid;

static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    int first_row = ((const CellGrid *)grid)->first_row;
    for (int i = 0; i < pail_grid_variable_width(which) * POINTS; i++) {
        int cell = which == PAIL_GRID_S ? i % SIDE : first_row + i / SIDE;
        channels[i] =
            which == PAIL_GRID_S || which == PAIL_GRID_T ? ((float)cell - 0.5f) / PAIL_CUT_OUT_SIZE : 1;
    }
}

/* A map's coordinates are linear in s and t. */
static void find_derivative(G_GNUC_UNUSED const PailGrid *grid, int axis, const float *channel, float *out)
{
    float slope = channel[axis ? SIDE : 1] - channel[0];
    for (int i = 0; i < POINTS; i++)
        out[i] = slope;
}

static const PailGridSource source = {.variable = find_variable, .derivative = find_derivative};

/* ---- Baking */

static PailCut classify(const PailCutOutFacts *facts, const float *texels, int channel_count, int point)
{
    int texel = texels[point] > 0.5f;
    for (int channel = 0; channel < channel_count; channel++)
        if (!(fabsf(texels[channel * POINTS + point] - (float)texel) < TOLERANCE))
            return PAIL_CUT_UNKNOWN;
    return facts->at_texel[texel];
}

static void bake_cells(PailShadingWorker *worker, const PailPrimitive *primitive, uint8_t (*baked)[SIDE])
{
    PailCutOutFacts facts = pail_surface_facts(worker, primitive).cut_out;
    pail_assert(facts.key != 0);
    PailPartialRun partial = {worker, primitive, .variant = pail_worker_bounce_variant(worker, primitive)};
    const PailInstruction *lookup = partial.lookup = &partial.variant->program->instructions[facts.lookup];
    const PailPartialValue *operands = pail_run_partially(&partial).lookup_operands;
    float *texels = pail_arena_array(worker->scratch, float, (lookup->result_count * POINTS));
    CellGrid cells = {.grid = {.source = &source, .primitive = primitive, .count = POINTS, .stride = POINTS}};
    for (; cells.first_row < SIDE; cells.first_row += ROWS) {
        pail_run_operation_alone(&partial, pail_op_texture, lookup, operands, &cells.grid, texels);
        for (int i = 0; i < POINTS; i++)
            baked[cells.first_row + i / SIDE][i % SIDE] = classify(&facts, texels, lookup->result_count, i);
    }
}

void pail_bake_cut_out(void *user, const PailPrimitive *primitive, PailCutOut *cut_out)
{
    PailShadingWorker *worker = ((PailRayService *)user)->worker;
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    uint8_t(*baked)[SIDE] = pail_arena_alloc(worker->scratch, (size_t)SIDE * SIDE);
    bake_cells(worker, primitive, baked);
    for (int y = 0; y < PAIL_CUT_OUT_SIZE; y++) {
        for (int x = 0; x < PAIL_CUT_OUT_SIZE; x++) {
            unsigned shared = PAIL_CUT_CLEAR | PAIL_CUT_OPAQUE;
            for (int i = 0; i < 9; i++)
                shared &= baked[y + i / 3][x + i % 3];
            cut_out->cells[y][x] = (uint8_t)shared;
        }
    }
    pail_arena_rewind(worker->scratch, mark);
}
