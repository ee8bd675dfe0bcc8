/* texture(), environment() and shadow(): finds each point's footprint, and asks the texture cache. */
#include "base/hash.h"
#include "shading/hit_grid.h"
#include "shading/point_classes.h"
#include "shading/ray_operations.h"
#include "texture/lookup.h"

/* The operands start with the name and the channel. */
enum { FIRST_COORDINATE = 2 };

typedef struct {
    PailRun *run;
    const PailInstruction *instruction;
    int dimensions;
    float *at, *along[2];
} Footprint;

static float *named_channel(const Footprint *footprint, const char *name, const char *for_both)
{
    const PailCallArgument *argument = pail_instruction_find(footprint->instruction, name, 1);
    if (!argument && for_both)
        argument = pail_instruction_find(footprint->instruction, for_both, 1);
    return argument ? pail_run_channels(footprint->run, footprint->instruction, argument->first, 1) : NULL;
}

static float named_number(const Footprint *footprint, const char *name, float otherwise)
{
    const PailCallArgument *argument = pail_instruction_find(footprint->instruction, name, 1);
    return argument ? pail_run_number(footprint->run, footprint->instruction, argument->first) : otherwise;
}

static const char *named_text(const PailRun *run, const PailInstruction *instruction, const char *name)
{
    const PailCallArgument *argument = pail_instruction_find(instruction, name, 1);
    return argument && argument->type.base == PAIL_SL_STRING
               ? pail_run_text(run, instruction, argument->first)
               : NULL;
}

static void multiply(float *restrict values, const float *restrict factors, int count)
{
    for (int i = 0; i < count; i++)
        values[i] *= factors[i];
}

/* The operand's whole channel, which derivatives need. */
static void expand(const Footprint *footprint, int operand, float *to)
{
    pail_channel_expand(pail_run_operand(footprint->run, footprint->instruction, operand),
                        footprint->run->stride, to);
}

static void from_derivatives(const Footprint *footprint)
{
    PailPoints *points = footprint->run->points;
    int stride = footprint->run->stride;
    for (int axis = 0; axis < 2; axis++) {
        const float *step = pail_points_global(points, axis ? PAIL_GLOBAL_DV : PAIL_GLOBAL_DU)->data;
        for (int i = 0; i < footprint->dimensions; i++) {
            points->grid->source->derivative(points->grid, axis, footprint->at + i * stride,
                                             footprint->along[axis] + i * stride);
            multiply(footprint->along[axis] + i * stride, step, stride);
        }
    }
}

static void from_cones(const Footprint *footprint, const PailHitGrid *hits)
{
    int stride = footprint->run->stride;
    for (int axis = 0; axis < 2; axis++) {
        memcpy(footprint->along[axis] + axis * stride, pail_hit_grid_footprints(hits),
               sizeof(float) * stride);
        memset(footprint->along[axis] + (1 - axis) * stride, 0, sizeof(float) * stride);
    }
}

/* The four corners may come in any order. Of the three ways to pair them, the two that part them most are
 * the sides of their parallelogram, and the third cancels. */
static void from_corners(const Footprint *footprint, const float *corners)
{
    int stride = footprint->run->stride, size = footprint->dimensions * stride;
    for (int point = 0; point < stride; point++) {
        float spans[3][3], lengths[3] = {0};
        for (int i = 0; i < footprint->dimensions; i++) {
            const float *corner = corners + i * stride + point;
            float sum = corner[0] + corner[size] + corner[2 * size] + corner[3 * size];
            footprint->at[i * stride + point] = sum / 4;
            for (int pair = 0; pair < 3; pair++) {
                spans[pair][i] = sum / 2 - corner[0] - corner[(pair + 1) * size];
                lengths[pair] += spans[pair][i] * spans[pair][i];
            }
        }
        int least = lengths[0] < lengths[1]   ? (lengths[0] < lengths[2] ? 0 : 2)
                    : lengths[1] < lengths[2] ? 1
                                              : 2;
        for (int axis = 0; axis < 2; axis++)
            for (int i = 0; i < footprint->dimensions; i++)
                footprint->along[axis][i * stride + point] = spans[(least + 1 + axis) % 3][i];
    }
}

static void to_world(const PailMatrix *camera_to_world, float *restrict x, float *restrict y,
                     float *restrict z, int count)
{
    PailMatrix matrix = *camera_to_world;
    for (int i = 0; i < count; i++) {
        PailVec3 moved = pail_vec3_add(pail_matrix_vector(&matrix, pail_vec3(x[i], y[i], z[i])),
                                       pail_vec3_load(matrix.m[3]));
        x[i] = moved.x;
        y[i] = moved.y;
        z[i] = moved.z;
    }
}

static void find_footprint(Footprint *footprint)
{
    PailRun *run = footprint->run;
    const PailInstruction *instruction = footprint->instruction;
    int stride = run->stride, dimensions = footprint->dimensions, unnamed = 0;
    while (unnamed < instruction->argument_count && !instruction->arguments[unnamed].name)
        unnamed++;
    int corner_count = unnamed >= FIRST_COORDINATE + 4 ? 4 : 1;
    float *corners = pail_run_scratch(run, corner_count * dimensions);
    for (int i = 0; i < corner_count * dimensions; i++)
        expand(footprint, FIRST_COORDINATE + i, corners + i * stride);
    for (int i = 0; i < corner_count && instruction->opcode == PAIL_OP_SHADOW; i++) {
        float *x = corners + 3 * i * stride;
        to_world(&run->points->worker->shading->settings.frame->camera.camera_to_world, x, x + stride,
                 x + 2 * stride, stride);
    }
    footprint->at = corner_count > 1 ? pail_run_scratch(run, dimensions) : corners;
    for (int axis = 0; axis < 2; axis++)
        footprint->along[axis] = pail_run_scratch(run, dimensions);
    const PailHitGrid *hits = pail_grid_as_hits(run->points->grid);
    if (corner_count > 1)
        from_corners(footprint, corners);
    else if (hits && hits->is_coned && dimensions == 2)
        from_cones(footprint, hits);
    else
        from_derivatives(footprint);
    /* A texture's widths stretch s and t; in space there are only the two steps to stretch. */
    const float *widths[] = {named_channel(footprint, "swidth", "width"),
                             named_channel(footprint, "twidth", "width")};
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < dimensions; i++)
            if (widths[dimensions == 2 ? i : axis])
                multiply(footprint->along[axis] + i * stride, widths[dimensions == 2 ? i : axis], stride);
}

static void choose_sampler(PailRun *run, const PailInstruction *instruction, PailTextureQuery *query)
{
    const char *filter = named_text(run, instruction, "filter");
    query->magnification = g_strcmp0(filter, "nearest") == 0    ? PAIL_MAGNIFY_NEAREST
                           : g_strcmp0(filter, "b-spline") == 0 ? PAIL_MAGNIFY_CUBIC
                                                                : PAIL_MAGNIFY_LINEAR;
    for (int axis = 0; axis < 2; axis++) {
        const char *name = named_text(run, instruction, axis ? "twrap" : "swrap");
        if (!name || !*name)
            continue;
        query->overrides_wrap[axis] = pail_wrap_parse(name, &query->wrap[axis]);
        if (!query->overrides_wrap[axis])
            pail_warning(
                pail_run_diagnostics(run), run->instance->where,
                "the wrap mode \"%s\" is none of periodic, clamp, black and mirror, so it has no effect",
                name);
    }
}

static PailTextureQuery make_query(PailRun *run, const PailInstruction *instruction)
{
    Footprint footprint = {
        .run = run, .instruction = instruction, .dimensions = instruction->opcode == PAIL_OP_TEXTURE ? 2 : 3};
    find_footprint(&footprint);
    PailTextureQuery query = {
        .stride = run->stride,
        .at = footprint.at,
        .along_u = footprint.along[0],
        .along_v = footprint.along[1],
        .s_blur = named_channel(&footprint, "sblur", "blur"),
        .t_blur = named_channel(&footprint, "tblur", "blur"),
        .first_channel = (int)pail_clamp(pail_run_number(run, instruction, 1), 0, G_MAXUINT16),
        .channel_count = instruction->result_count,
        .fill = named_number(&footprint, "fill", 0),
        .samples = (int)pail_clamp(named_number(&footprint, "samples", 0), 0, G_MAXUINT16),
        .bias = named_channel(&footprint, "bias", NULL),
        .seed = pail_run_seed(run, instruction),
        .keys = run->points->keys,
    };
    choose_sampler(run, instruction, &query);
    if (!query.bias) {
        PailShadingWorker *worker = run->points->worker;
        float *bias = pail_run_scratch(run, 1);
        pail_channel_expand(
            pail_channel_uniform(worker->scratch, worker->shading->settings.frame->options.shadow_bias),
            run->stride, bias);
        query.bias = bias;
    }
    return query;
}

static void look_up(PailRun *run, const PailInstruction *instruction, const PailTexture *texture,
                    const PailTextureQuery *query, float *results)
{
    PailTextureReader *reader = run->points->worker->textures;
    if (instruction->opcode == PAIL_OP_TEXTURE) {
        pail_texture_lookup(reader, texture, query, results);
    } else if (instruction->opcode == PAIL_OP_ENVIRONMENT) {
        pail_environment_lookup(reader, texture, query, results);
    } else {
        pail_shadow_lookup(reader, texture, query, results);
        for (int i = 1; i < instruction->result_count; i++)
            memcpy(results + i * run->stride, results, run->stride * sizeof(float));
    }
}

static const PailTexture *find_texture(PailRun *run, const PailInstruction *instruction)
{
    PailShadingWorker *worker = run->points->worker;
    PailTexelConversion conversion = {.color_space = named_text(run, instruction, "colorspace")};
    g_autoptr(GError) error = NULL;
    if (!pail_alpha_parse(named_text(run, instruction, "alpha"), &conversion.alpha, &error))
        pail_warning(worker->shading->settings.diagnostics, run->instance->where, "%s, so it has no effect",
                     error->message);
    return pail_worker_texture(worker, pail_run_text(run, instruction, 0), conversion, run->instance->where);
}

/* A file that cannot be read is black, and casts no shadow. */
static void look_up_one_class(PailRun *run, const PailInstruction *instruction)
{
    pail_run_set_defaults(run, instruction);
    const PailTexture *texture = find_texture(run, instruction);
    if (!texture)
        return;
    PailTextureQuery query = make_query(run, instruction);
    float *results = pail_run_scratch(run, instruction->result_count);
    query.active = pail_run_mask(run);
    look_up(run, instruction, texture, &query, results);
    pail_run_set_channels(run, instruction, 0, instruction->result_count, results);
}

static PailChannel samples_of(const PailRun *run, const PailInstruction *instruction)
{
    const PailCallArgument *samples = pail_instruction_find(instruction, "samples", 1);
    return samples ? pail_run_operand(run, instruction, samples->first) : (PailChannel){0};
}

static uint64_t classify(const PailRun *run, const PailInstruction *instruction, int point)
{
    return pail_hash_floats(0, samples_of(run, instruction).data + point, 1);
}

/* "samples" is a setting of a file's lookup only, since rays have a rule of their own for it. */
static void look_up_by_name(PailRun *run, const PailInstruction *instruction)
{
    if (samples_of(run, instruction).varying)
        pail_run_by_class(run, instruction, classify, look_up_one_class);
    else
        look_up_one_class(run, instruction);
}

void pail_op_texture(PailRun *run, const PailInstruction *instruction)
{
    look_up_by_name(run, instruction);
}

static bool is_traced(const PailRun *run, const PailInstruction *instruction)
{
    return g_str_equal(pail_run_text(run, instruction, 0), "raytrace");
}

void pail_op_environment(PailRun *run, const PailInstruction *instruction)
{
    (is_traced(run, instruction) ? pail_trace_environment : look_up_by_name)(run, instruction);
}

void pail_op_shadow(PailRun *run, const PailInstruction *instruction)
{
    (is_traced(run, instruction) ? pail_trace_shadow : look_up_by_name)(run, instruction);
}
