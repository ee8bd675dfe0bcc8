/* Bakes the opacity of cut-outs for the tracer. Only of the built-in surface is it known that opacity follows
 * from s and t alone, and that nothing shows where it is clear. */
#include "shading/ray_service.h"
#include "shading/worker.h"

/* The cells and a margin of one, in grids of a few rows. */
enum { SIDE = PAIL_CUT_OUT_SIZE + 2, ROWS = PAIL_GRID_MAX_POINTS / SIDE, POINTS = ROWS * SIDE };

G_STATIC_ASSERT(SIDE % ROWS == 0 && POINTS % PAIL_LANES == 0);

/* Less than a step of an 8-bit map. */
#define TOLERANCE 0x1p-9f

bool pail_surface_sets(const PailShaderInstance *surface, const char *name)
{
    const PailValue *value = NULL;
    for (int i = 0; i < surface->arguments.count; i++)
        if (g_str_equal(surface->arguments.items[i].name, name))
            value = &surface->arguments.items[i];
    if (value && value->type == PAIL_TYPE_STRING)
        return *value->strings[0] != '\0';
    for (int i = 0; value && i < pail_value_width(value); i++)
        if (value->floats[i] != 0)
            return true;
    return false;
}

bool pail_primitive_is_plainly_principled(const PailPrimitive *primitive)
{
    static const char *const harmless[] = {"P",   "Pw",      "Pz",        "N",     "Cs",
                                           "s",   "t",       "st",        "st1",   "st2",
                                           "st3", "tangent", "bitangent", "width", "constantwidth"};
    const PailAttributes *attributes = primitive->attributes;
    const PailShader *shader = attributes->surface->shader;
    if (!shader || !pail_shader_is_standard(shader) || !g_str_equal(pail_shader_name(shader), "principled"))
        return false;
    PailValues primvars = primitive->poses[0].shape->primvars;
    for (int i = 0; i < primvars.count; i++) {
        size_t known = 0;
        while (known < G_N_ELEMENTS(harmless) && !g_str_equal(primvars.items[i].name, harmless[known]))
            known++;
        if (known == G_N_ELEMENTS(harmless))
            return false;
    }
    return true;
}

bool pail_primitive_is_cut_out(const PailPrimitive *primitive)
{
    const PailAttributes *attributes = primitive->attributes;
    const PailShaderInstance *surface = attributes->surface;
    return pail_surface_sets(surface, "opacitymap") && !pail_surface_sets(surface, "opacityuv") &&
           !pail_surface_sets(surface, "glass") && !attributes->atmosphere && !attributes->displacement &&
           !attributes->area_light && attributes->shadow_opacity != PAIL_SHADOW_OS && !primitive->solid &&
           pail_primitive_is_plainly_principled(primitive);
}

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
        channels[i] = which == PAIL_GRID_OS ? grid->primitive->attributes->opacity[i / POINTS]
                      : which == PAIL_GRID_S || which == PAIL_GRID_T
                          ? ((float)cell - 0.5f) / PAIL_CUT_OUT_SIZE
                          : 1;
    }
}

static void find_primvar(G_GNUC_UNUSED const PailGrid *grid, const PailValue *primvar, float *channels)
{
    memset(channels, 0, sizeof(float) * pail_value_width(primvar) * POINTS);
}

/* A map's coordinates are linear in s and t. */
static void find_derivative(G_GNUC_UNUSED const PailGrid *grid, int axis, const float *channel, float *out)
{
    float slope = channel[axis ? SIDE : 1] - channel[0];
    for (int i = 0; i < POINTS; i++)
        out[i] = slope;
}

static const PailGridSource source = {
    .variable = find_variable, .primvar = find_primvar, .derivative = find_derivative};

/* ---- Baking */

static PailCut classify(PailVec3 opacity)
{
    if (pail_max(pail_max(opacity.x, opacity.y), opacity.z) < TOLERANCE)
        return PAIL_CUT_CLEAR;
    return pail_min(pail_min(opacity.x, opacity.y), opacity.z) > 1 - TOLERANCE ? PAIL_CUT_OPAQUE
                                                                               : PAIL_CUT_UNKNOWN;
}

/* A cutoff would hide what is thinner than a cell, and changes nothing that is wholly clear or opaque. */
static PailShaderInstance without_cutoff(const PailShaderInstance *surface, PailArena *arena)
{
    PailValue *kept = pail_arena_array(arena, PailValue, surface->arguments.count);
    PailShaderInstance bare = *surface;
    bare.arguments = (PailValues){kept, 0};
    for (int i = 0; i < surface->arguments.count; i++) {
        const PailValue *argument = &surface->arguments.items[i];
        if (!g_str_equal(argument->name, "opacitycutoff") || argument->floats[0] > 1)
            kept[bare.arguments.count++] = *argument;
    }
    return bare;
}

void pail_bake_cut_out(void *user, const PailPrimitive *primitive, PailCutOut *cut_out)
{
    PailRayService *service = user;
    g_autoptr(PailArena) arena = pail_arena_new();
    PailShaderInstance surface = without_cutoff(primitive->attributes->surface, arena);
    PailAttributes attributes = *primitive->attributes;
    attributes.surface = &surface;
    PailPrimitive bare = *primitive;
    bare.attributes = &attributes;

    uint8_t(*baked)[SIDE] = pail_arena_alloc(arena, (size_t)SIDE * SIDE);
    PailShadedChannels shaded = pail_shaded_channels_new(arena, &service->frame->options, POINTS);
    CellGrid cells = {.grid = {.source = &source,
                               .primitive = &bare,
                               .count = POINTS,
                               .stride = POINTS,
                               .vertex_count = POINTS,
                               .P = pail_arena_array0(arena, float, 3 * POINTS)}};
    /* A worker of its own keeps no trace of the copies above. */
    PailShadingWorker *worker = pail_shading_worker_new(service->worker->shading, NULL);
    for (; cells.first_row < SIDE; cells.first_row += ROWS) {
        pail_shade_opacity(worker, &cells.grid, NULL, shaded);
        for (int i = 0; i < POINTS; i++)
            baked[cells.first_row + i / SIDE][i % SIDE] = classify(pail_vec3_get(shaded.Oi, POINTS, i));
    }
    pail_shading_worker_free(worker);

    for (int y = 0; y < PAIL_CUT_OUT_SIZE; y++) {
        for (int x = 0; x < PAIL_CUT_OUT_SIZE; x++) {
            unsigned shared = PAIL_CUT_CLEAR | PAIL_CUT_OPAQUE;
            for (int i = 0; i < 9; i++)
                shared &= baked[y + i / 3][x + i % 3];
            cut_out->cells[y][x] = (uint8_t)shared;
        }
    }
}
