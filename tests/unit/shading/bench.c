#include "bench.h"

#include "shading/machine.h"

float bench_u(int point)
{
    return (float)(MIN(point, BENCH_POINTS - 1) % BENCH_COLUMNS) / (BENCH_COLUMNS - 1);
}

float bench_v(int point)
{
    int row = MIN(point, BENCH_POINTS - 1) / BENCH_COLUMNS;
    return (float)row / (BENCH_ROWS - 1);
}

static void variable(const PailGrid *grid, PailGridVariable which, float *planes)
{
    for (int i = 0; i < grid->stride; i++) {
        float u = bench_u(i), v = bench_v(i);
        const float numbers[] = {u, v, u, v, 1.0f / (BENCH_COLUMNS - 1), 1.0f / (BENCH_ROWS - 1)};
        if (which >= PAIL_GRID_U)
            planes[i] = numbers[which - PAIL_GRID_U];
        else
            pail_vec3_set(
                planes, grid->stride, i,
                pail_vec3(which == PAIL_GRID_DPDU, which == PAIL_GRID_DPDV, which <= PAIL_GRID_NG ? -1 : 0));
    }
}

/* Two elements, for u = 0 and u = 1. */
static void primvar(const PailGrid *grid, const PailValue *value, float *planes)
{
    int width = pail_value_width(value);
    for (int component = 0; component < width; component++)
        for (int i = 0; i < grid->stride; i++)
            planes[component * grid->stride + i] =
                pail_lerp(value->floats[component], value->floats[width + component], bench_u(i));
}

static void derivative(const PailGrid *grid, int axis, const float *plane, float *out)
{
    int step = axis ? BENCH_COLUMNS : 1;
    for (int i = 0; i < grid->stride; i++) {
        int from = MIN(i, BENCH_POINTS - 1) - ((axis ? bench_v(i) : bench_u(i)) == 1 ? step : 0);
        out[i] = (plane[from + step] - plane[from]) * (axis ? BENCH_ROWS - 1 : BENCH_COLUMNS - 1);
    }
}

static void instance_free(void *instance)
{
    pail_shader_free((PailShader *)((PailShaderInstance *)instance)->shader);
    g_free(instance);
}

static void flatten(Bench *bench)
{
    for (int i = 0; i < BENCH_STRIDE; i++)
        pail_vec3_set(bench->P, BENCH_STRIDE, i, pail_vec3(bench_u(i), bench_v(i), 2));
}

Bench *bench_new(void)
{
    static const PailGridSource source = {.variable = variable, .primvar = primvar, .derivative = derivative};
    static const int indices[BENCH_LIGHTS] = {0, 1, 2, 3};
    Bench *bench = g_new0(Bench, 1);
    bench->messages = g_string_new(NULL);
    bench->diagnostics = pail_diagnostics_new(append_message, bench->messages);
    bench->textures = pail_texture_cache_new(0, NULL, bench->diagnostics);
    bench->cache = pail_shader_cache_new();
    bench->instances = g_ptr_array_new_with_free_func(instance_free);
    bench->light_set.indices = indices;
    bench->attributes = (PailAttributes){.color = {0.5f, 0.25f, 1},
                                         .opacity = {1, 1, 1},
                                         .lights = &bench->light_set,
                                         .shading_rate = 3,
                                         .name = "tile"};
    bench->shape.kind = PAIL_SHAPE_PATCHES;
    bench->pose =
        (PailPose){.object_to_camera = pail_matrix_scaling(pail_vec3(2, 2, 2)), .shape = &bench->shape};
    bench->primitive = (PailPrimitive){
        .attributes = &bench->attributes, .poses = &bench->pose, .pose_count = 1, .flip_normals = true};
    bench->primitives[0] = &bench->primitive;
    bench->frame =
        (PailFrame){.lights = bench->lights, .primitives = bench->primitives, .primitive_count = 1};
    bench->frame.camera = (PailCamera){.width = 40,
                                       .height = 20,
                                       .pixel_aspect = 1,
                                       .perspective = true,
                                       .near_clip = 1,
                                       .far_clip = 5,
                                       .world_to_camera = pail_matrix_translation(pail_vec3(0, 0, 10)),
                                       .camera_to_world = pail_matrix_translation(pail_vec3(0, 0, -10))};
    bench->grid = (PailGrid){.source = &source,
                             .primitive = &bench->primitive,
                             .count = BENCH_POINTS,
                             .stride = BENCH_STRIDE,
                             .P = bench->P};
    flatten(bench);
    return bench;
}

void bench_free(Bench *bench)
{
    g_ptr_array_unref(bench->instances);
    pail_shader_cache_free(bench->cache);
    pail_texture_cache_free(bench->textures);
    pail_diagnostics_free(bench->diagnostics);
    g_string_free(bench->messages, TRUE);
    g_free(bench);
}

PailShaderInstance *bench_instance(Bench *bench, const char *source)
{
    PailCompileOptions options = {.diagnostics = bench->diagnostics};
    PailShaderInstance *instance = g_new0(PailShaderInstance, 1);
    instance->shader = strchr(source, '(') ? pail_shader_compile_text("a.sl", source, &options)
                                           : pail_shader_compile_standard(source, &options);
    if (!instance->shader)
        g_error("%s\n%s", source, bench->messages->str);
    instance->name = "bench";
    instance->transform = pail_camera_space;
    g_ptr_array_add(bench->instances, instance);
    return instance;
}

PailLight *bench_add_light(Bench *bench, const char *source)
{
    PailLight *light = &bench->lights[bench->frame.light_count++];
    *light = (PailLight){.handle = "lamp", .name = "lamp", .instance = *bench_instance(bench, source)};
    bench->light_set.count++;
    return light;
}

PailShading *bench_shading_new(Bench *bench)
{
    return pail_shading_new(&(PailShadingSettings){.frame = &bench->frame,
                                                   .textures = bench->textures,
                                                   .diagnostics = bench->diagnostics,
                                                   .cancelled = &bench->cancelled,
                                                   .cache = bench->cache});
}

static void shade_with(Bench *bench, const PailMachineKernels *kernels, float *planes)
{
    PailShading *shading = bench_shading_new(bench);
    PailShadingWorker *worker = pail_shading_worker_new(shading, NULL);
    worker->kernels = kernels;
    flatten(bench);
    bench->traits = pail_shading_traits(worker, &bench->primitive);
    g_autofree PailDisplaced *displaced =
        bench->traits.moves_points ? pail_shade_displacement(worker, &bench->grid) : NULL;
    memset(planes, 0, sizeof bench->planes);
    pail_shade_surface(worker, &bench->grid, displaced, bench_channels(planes));
    pail_shading_worker_free(worker);
    pail_shading_free(shading);
}

void bench_shade(Bench *bench, const char *surface)
{
    float baseline[G_N_ELEMENTS(bench->planes)];
    if (surface)
        bench->attributes.surface = bench_instance(bench, surface);
    shade_with(bench, &pail_machine_kernels_baseline, baseline);
    shade_with(bench, PAIL_KERNEL_CHOOSE(pail_machine_kernels), bench->planes);
    bench_assert_same(baseline, bench->planes);
}

void bench_assert_at(const Bench *bench, int first, int point, PailVec3 expected, const char *what)
{
    PailVec3 found = pail_vec3_get(bench->planes + first * BENCH_STRIDE, BENCH_STRIDE, point);
    if (!(pail_vec3_length(pail_vec3_sub(found, expected)) <= 2e-5f * MAX(1, pail_vec3_length(expected))))
        g_error("%s\nat point %d gives %g %g %g, not %g %g %g", what, point, found.x, found.y, found.z,
                expected.x, expected.y, expected.z);
}

void bench_assert_same(const float *a, const float *b)
{
    for (int plane = 0; plane < BENCH_PLANES; plane++)
        g_assert_cmpmem(a + plane * BENCH_STRIDE, BENCH_POINTS * sizeof(float), b + plane * BENCH_STRIDE,
                        BENCH_POINTS * sizeof(float));
}
