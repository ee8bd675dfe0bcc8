/* Operations on points and directions that are worth one pass over the grid instead of several. */
#include "shading/span.h"

PAIL_KERNEL_OPERATION(normalize)
{
    PailChannel channels[3];
    float *results[3];
    PailPointSpan span = pail_run_read(run, instruction, 0, 3, channels);
    pail_run_triple(run, instruction, span.varying, results);
    PAIL_EACH_VECTOR (point, span) {
        PailWide v[3];
        pail_channels_load(channels, 3, point, v);
        PailWide scale = pail_wide_inverse_sqrt(pail_wide_dot(v, v));
        for (int i = 0; i < 3; i++)
            pail_wide_store(results[i] + point, v[i] * scale);
    }
}

PAIL_KERNEL_OPERATION(face_forward)
{
    PailChannel channels[9];
    float *results[3];
    PailPointSpan span = pail_run_read(run, instruction, 0, 9, channels);
    pail_run_triple(run, instruction, span.varying, results);
    PAIL_EACH_VECTOR (point, span) {
        PailWide v[9];
        pail_channels_load(channels, 9, point, v);
        PailWideInt flip = pail_wide_less(pail_wide(0), pail_wide_dot(v + 3, v + 6)) & INT32_MIN;
        for (int i = 0; i < 3; i++)
            pail_wide_store(results[i] + point, (PailWide)((PailWideInt)v[i] ^ flip));
    }
}

/* ---- Spaces */

PAIL_INLINE void apply(PailRun *run, const PailInstruction *instruction, PailMatrix matrix, bool moves,
                       bool divides)
{
    PailChannel channels[3];
    float *results[3];
    PailPointSpan span = pail_run_read(run, instruction, 2, 3, channels);
    pail_run_triple(run, instruction, span.varying, results);
    PAIL_EACH_VECTOR (point, span) {
        PailWide v[3], moved[4];
        pail_channels_load(channels, 3, point, v);
        for (int i = 0; i < 3 + divides; i++) {
            moved[i] = v[0] * matrix.m[0][i] + v[1] * matrix.m[1][i] + v[2] * matrix.m[2][i];
            moved[i] = moves ? moved[i] + matrix.m[3][i] : moved[i];
        }
        for (int i = 0; i < 3; i++)
            pail_wide_store(results[i] + point, divides ? moved[i] * (1 / moved[3]) : moved[i]);
    }
}

static PailMatrix between(PailRun *run, const PailInstruction *instruction, int from, int to)
{
    return pail_run_space(run, instruction, pail_run_number(run, instruction, from),
                          pail_run_number(run, instruction, to));
}

PAIL_KERNEL_OPERATION(transform)
{
    PailMatrix matrix = between(run, instruction, 0, 1);
    if (pail_matrix_is_affine(&matrix))
        apply(run, instruction, matrix, true, false);
    else
        apply(run, instruction, matrix, true, true);
}

PAIL_KERNEL_OPERATION(transform_vector)
{
    apply(run, instruction, between(run, instruction, 0, 1), false, false);
}

PAIL_KERNEL_OPERATION(transform_normal)
{
    PailMatrix back = between(run, instruction, 1, 0), transposed = PAIL_MATRIX_IDENTITY;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            transposed.m[row][column] = back.m[column][row];
    apply(run, instruction, transposed, false, false);
}

/* ---- calculatenormal() */

PAIL_INLINE void cross(const PailWide *a, const PailWide *b, PailWide *product)
{
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* Du and then Dv of the three operands. */
static void find_tangents(PailRun *run, const PailInstruction *instruction, PailChannel *tangents)
{
    const PailGrid *grid = run->points->grid;
    for (int i = 0; i < 6; i++) {
        PailChannel value = pail_run_operand(run, instruction, i % 3);
        float *channel = pail_run_scratch(run, 1);
        tangents[i] = (PailChannel){channel, value.varying};
        if (value.varying)
            grid->source->derivative(grid, i / 3, value.data, channel);
        else
            pail_wide_store(channel, pail_wide(0));
    }
}

/* Of faces, strands and whatever brings its own normals, only Ng tells which side is the front. */
static bool parameters_give_side(const PailPoints *points)
{
    const PailGrid *grid = points->grid;
    if (pail_points_have_normals(points))
        return false;
    PailShapeKind kind = grid->primitive->poses[0].shape->kind;
    return kind <= PAIL_SHAPE_TORUS || kind == PAIL_SHAPE_PATCHES || kind == PAIL_SHAPE_NURBS;
}

/* The sign that makes dPdu x dPdv agree with Ng. */
static PailChannel find_side(PailRun *run)
{
    const PailGrid *grid = run->points->grid;
    if (parameters_give_side(run->points))
        return pail_channel_uniform(run->points->worker->scratch, grid->primitive->flip_normals ? -1 : 1);
    const PailChannel *channels[] = {pail_points_global(run->points, PAIL_GLOBAL_DPDU),
                                     pail_points_global(run->points, PAIL_GLOBAL_DPDV),
                                     pail_points_global(run->points, PAIL_GLOBAL_NG)};
    float *side = pail_run_scratch(run, 1);
    for (int point = 0; point < run->stride; point += PAIL_LANES) {
        PailWide v[3][3], product[3];
        for (int i = 0; i < 3; i++)
            pail_channels_load(channels[i], 3, point, v[i]);
        cross(v[0], v[1], product);
        pail_wide_store(side + point, pail_wide_dot(product, v[2]));
    }
    return (PailChannel){side, PAIL_VARYING};
}

/* Where the tangents span no area, as at a pole, the surface's own normal stands in. */
PAIL_KERNEL_OPERATION(calculate_normal)
{
    PailArenaMark mark = pail_arena_mark(run->points->worker->scratch);
    PailChannel tangents[6], side = find_side(run);
    float *results[3];
    find_tangents(run, instruction, tangents);
    PailPointSpan span = pail_run_span(run, PAIL_VARYING);
    pail_run_triple(run, instruction, PAIL_VARYING, results);
    PAIL_EACH_VECTOR (point, span) {
        PailWide v[6], normal[3];
        pail_channels_load(tangents, 6, point, v);
        cross(v, v + 3, normal);
        PailWide size = pail_wide_dot(v, v) + pail_wide_dot(v + 3, v + 3);
        PailMask sound = pail_wide_less(size * size * 1e-9f, pail_wide_dot(normal, normal));
        PailWide unit = pail_wide_times_sign(pail_wide_inverse_sqrt(pail_wide_dot(normal, normal)),
                                             pail_channel_load(side, point));
        for (int i = 0; i < 3; i++)
            normal[i] *= unit;
        for (int i = 0; i < 3 && pail_mask_bits(sound) != 0xff; i++)
            normal[i] = pail_wide_select(
                sound, normal[i],
                pail_channel_load(pail_points_global(run->points, PAIL_GLOBAL_NG)[i], point));
        for (int i = 0; i < 3; i++)
            pail_wide_store(results[i] + point, normal[i]);
    }
    pail_arena_rewind(run->points->worker->scratch, mark);
}
