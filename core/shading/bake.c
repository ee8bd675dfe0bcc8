#include "shading/bake.h"

#include "base/const.h"
#include "shading/point_clouds.h"

enum { FIRST_PLACE_OPERAND = 2 };

struct PailBake {
    GMutex lock;
    GHashTable *files; /* by interned name */
    uint64_t bytes;
    atomic_bool is_full;
};

static void file_free(void *data)
{
    PailBakedFile *file = data;
    g_ptr_array_unref(file->parts);
    g_free(file);
}

PailBake *pail_bake_new(void)
{
    PailBake *bake = g_new0(PailBake, 1);
    g_mutex_init(&bake->lock);
    bake->files = g_hash_table_new_full(NULL, NULL, NULL, file_free);
    return bake;
}

void pail_bake_free(PailBake *bake)
{
    g_hash_table_unref(bake->files);
    g_mutex_clear(&bake->lock);
    g_free(bake);
}

bool pail_bake_is_full(const PailBake *bake)
{
    return atomic_load(&bake->is_full);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const PailBakedFile *)a)->name, ((const PailBakedFile *)b)->name);
}

GList *pail_bake_files(const PailBake *bake)
{
    return g_list_sort(g_hash_table_get_values(bake->files), compare_files);
}

/* Takes `part`. */
static void add_part(PailBake *bake, const char *name, PailLocation where, PailPointCloud *part,
                     PailDiagnostics *diagnostics)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bake->lock);
    PailBakedFile *file = g_hash_table_lookup(bake->files, name);
    if (!file) {
        file = g_new(PailBakedFile, 1);
        *file = (PailBakedFile){name, where,
                                g_ptr_array_new_with_free_func((GDestroyNotify)pail_point_cloud_free)};
        g_hash_table_insert(bake->files, pail_unconst(name), file);
    }
    bake->bytes += pail_point_cloud_bytes(part);
    if (part->count > 0)
        g_ptr_array_add(file->parts, part);
    else
        pail_point_cloud_free(part);
    bool fits =
        bake->bytes <= PAIL_CLOUD_MAX_BYTES && g_hash_table_size(bake->files) <= PAIL_MAX_BAKED_CLOUDS;
    if (!fits && !atomic_exchange(&bake->is_full, true))
        pail_error(diagnostics, where,
                   "cannot bake \"%s\": the frame is past the limit of %d point clouds, with %d GB in all",
                   name, PAIL_MAX_BAKED_CLOUDS, PAIL_CLOUD_MAX_GIGABYTES);
}

/* ---- bake3d() */

/* One call on one grid. */
typedef struct {
    PailRun *run;
    const PailInstruction *instruction;
    PailCloudSpace space;
    float *fields;               /* a channel for each float of a record */
    const float *radii, *scales; /* as the call gives them, or NULL */
    PailPointCloud *part;
    bool met_non_finite;
} Call;

static bool is_channel(const Call *call, const PailCallArgument *argument)
{
    static const char *const settings[] = {"coordsystem", "interpolate", "radius", "radiusscale", NULL};
    if (!argument->name || g_strv_contains(settings, argument->name))
        return false;
    if (argument->type.base == PAIL_SL_STRING)
        pail_warning(call->run->points->worker->shading->settings.diagnostics, call->instruction->where,
                     "the string \"%s\" has no effect on bake3d", argument->name);
    return argument->type.base != PAIL_SL_STRING;
}

static void gather_fields(Call *call)
{
    const PailRun *run = call->run;
    const PailInstruction *instruction = call->instruction;
    PailPointCloud *part = call->part;
    int stride = run->stride;
    call->fields = pail_run_scratch(run, PAIL_CLOUD_VALUES + instruction->operand_count);
    memcpy(call->fields, pail_run_cloud_places(run, instruction, FIRST_PLACE_OPERAND, &call->space),
           6 * sizeof(float) * stride);
    memset(call->fields + PAIL_CLOUD_RADIUS * stride, 0, sizeof(float) * stride);
    part->channels = g_new(PailCloudChannel, instruction->argument_count);
    part->record_width = PAIL_CLOUD_VALUES;
    for (int i = 0; i < instruction->argument_count; i++) {
        const PailCallArgument *argument = &instruction->arguments[i];
        if (!is_channel(call, argument))
            continue;
        int width = pail_sl_width(argument->type);
        part->channels[part->channel_count++] =
            (PailCloudChannel){argument->name, (PailType)argument->type.base, width, part->record_width};
        for (int j = 0; j < width; j++)
            pail_channel_expand(pail_run_operand(run, instruction, argument->first + j), stride,
                                call->fields + part->record_width++ * stride);
    }
}

/* Adds the mean of some of the grid's points, whose own radius is `radius`. */
static void add_point(Call *call, const int *points, int count, float radius)
{
    PailPointCloud *part = call->part;
    float *record = pail_point_cloud_record(part, part->count);
    for (int field = 0; field < part->record_width; field++) {
        double sum = 0;
        for (int i = 0; i < count; i++)
            sum += call->fields[field * call->run->stride + points[i]];
        record[field] = (float)(sum / count);
    }
    if (count > 1) {
        PailVec3 normal = pail_vec3_load(record + PAIL_CLOUD_NORMAL);
        float length = pail_vec3_length(normal);
        pail_vec3_set(record + PAIL_CLOUD_NORMAL, 1, 0,
                      pail_vec3_scale(normal, length > 1e-6f ? 1 / length : 0));
    }
    if (call->radii && call->radii[*points] > 0)
        radius = call->radii[*points] * call->space.scale;
    record[PAIL_CLOUD_RADIUS] =
        pail_clamp(call->scales ? radius * call->scales[*points] : radius, 0, PAIL_CLOUD_FARTHEST);
    for (int field = PAIL_CLOUD_VALUES; field < part->record_width; field++) {
        call->met_non_finite |= !isfinite(record[field]);
        record[field] = isfinite(record[field]) ? record[field] : 0;
    }
    bool has_place = pail_is_within_cloud_range(pail_vec3_load(record));
    call->met_non_finite |= !has_place;
    part->count += has_place;
}

/* A disc covers its face, so that a surface has no holes. A thin strand's has only its area. */
static float face_radius(const Call *call, PailFace face)
{
    const PailGrid *grid = call->run->points->grid;
    PailFaceDisc disc = pail_face_disc(grid, face, call->fields, &call->space);
    return grid->vertex_points ? sqrtf(disc.area / PAIL_PI) : disc.radius;
}

/* Whether no trim curve cuts away the middle of the face. */
static bool is_kept(const PailGrid *grid, PailFace face)
{
    static const float of_triangle[] = {1 / 3.0f, 1 / 3.0f, 1 / 3.0f}, of_quadrilateral[] = {0.5f, 0, 0.5f};
    return !grid->source->keeps ||
           grid->source->keeps(grid, face.corners,
                               pail_face_corner_count(face) == 3 ? of_triangle : of_quadrilateral);
}

static void add_face_centres(Call *call)
{
    const PailGrid *grid = call->run->points->grid;
    for (int i = 0; i < grid->face_count; i++) {
        int points[4];
        bool counts = is_kept(grid, grid->faces[i]);
        for (int corner = 0; corner < 4; corner++) {
            points[corner] = pail_face_point(grid, grid->faces[i], corner);
            counts &= pail_run_is_running(call->run, points[corner]);
        }
        if (counts)
            add_point(call, points, pail_face_corner_count(grid->faces[i]),
                      face_radius(call, grid->faces[i]));
    }
}

static void add_vertices(Call *call)
{
    const PailGrid *grid = call->run->points->grid;
    float *radii = pail_run_scratch(call->run, 1);
    for (int point = 0; point < grid->count; point++)
        radii[point] = -1;
    for (int i = 0; i < grid->face_count; i++) {
        float radius = is_kept(grid, grid->faces[i]) ? face_radius(call, grid->faces[i]) : -1;
        for (int corner = 0; corner < 4; corner++) {
            int point = pail_face_point(grid, grid->faces[i], corner);
            radii[point] = pail_max(radius, radii[point]);
        }
    }
    for (int point = 0; point < grid->count; point++)
        if (radii[point] >= 0 && pail_run_is_running(call->run, point))
            add_point(call, &point, 1, radii[point]);
}

static void bake_points(PailRun *run, const PailInstruction *instruction, const char *name)
{
    const PailGrid *grid = run->points->grid;
    PailShadingWorker *worker = run->points->worker;
    PailDiagnostics *diagnostics = worker->shading->settings.diagnostics;
    Call call = {.run = run,
                 .instruction = instruction,
                 .space = pail_run_cloud_space(run, instruction),
                 .radii = pail_ray_named_channel(run, instruction, "radius"),
                 .scales = pail_ray_named_channel(run, instruction, "radiusscale"),
                 .part = g_new0(PailPointCloud, 1)};
    gather_fields(&call);
    const PailCallArgument *interpolate = pail_instruction_find(instruction, "interpolate", 1);
    bool at_centres = interpolate && pail_run_number(run, instruction, interpolate->first) != 0;
    call.part->records =
        g_new(float, (size_t)call.part->record_width *(at_centres ? grid->face_count : grid->count));
    (at_centres ? add_face_centres : add_vertices)(&call);
    call.part->records = g_realloc(call.part->records, pail_point_cloud_bytes(call.part));
    if (call.met_non_finite)
        pail_warning(diagnostics, run->instance->where,
                     "the shader \"%s\" bakes NaN or infinity at some points, where it is ignored",
                     run->instance->name);
    add_part(worker->baking.bake, name, run->instance->where, call.part, diagnostics);
}

void pail_op_bake3d(PailRun *run, const PailInstruction *instruction)
{
    const PailShadingWorker *worker = run->points->worker;
    const char *name = pail_run_text(run, instruction, 0);
    if (run->instance->shader->kind == PAIL_SHADER_IMAGER)
        pail_warning(worker->shading->settings.diagnostics, instruction->where, "an imager bakes nothing");
    /* The same worker shades what the grid's rays hit. */
    if (*name && worker->baking.grid == run->points->grid && !pail_bake_is_full(worker->baking.bake))
        bake_points(run, instruction, name);
    pail_run_set_number(run, instruction, 0, *name != 0);
}

/* ---- Finding calls */

static bool bakes(const PailShaderInstance *instance)
{
    return instance && instance->shader && instance->shader->bakes;
}

bool pail_frame_may_bake(const PailFrame *frame, const PailShaderCache *cache)
{
    bool may = cache && atomic_load(&cache->has_baking_shader);
    for (int i = 0; i < frame->light_count; i++)
        may |= bakes(&frame->lights[i].instance);
    for (int i = 0; i < frame->primitive_count && !may; i++)
        for (PailRole role = 0; role < PAIL_ROLE_COUNT; role++)
            may |= bakes(pail_role_instance(frame->primitives[i], role));
    return may;
}

typedef enum { REACHED_NEVER, REACHED_MAYBE, REACHED_ALWAYS } Reached;

/* Of the first branch of an IF. */
static Reached branch_reached(const PailProgram *program, const float *uniforms, int condition)
{
    if (condition >= pail_program_fixed_registers(program))
        return REACHED_MAYBE;
    float truth = condition < program->constant_count ? program->constants[condition * PAIL_LANES]
                                                      : uniforms[condition - program->constant_count];
    return truth != 0 ? REACHED_ALWAYS : REACHED_NEVER;
}

static void add_call(GArray *calls, PailBakeCall call)
{
    for (guint i = 0; i < calls->len; i++) {
        PailBakeCall *known = &g_array_index(calls, PailBakeCall, i);
        if (known->name == call.name) {
            known->certain |= call.certain;
            return;
        }
    }
    g_array_append_val(calls, call);
}

/* Whether there is any. `calls` may be NULL. */
static bool find_calls(PailShadingWorker *worker, const PailShaderInstance *instance, const PailShape *shape,
                       GArray *calls)
{
    const PailProgram *program =
        bakes(instance) ? pail_worker_variant(worker, instance, shape, (PailSpecialisation){0})->program
                        : NULL;
    if (!program)
        return false;
    const float *uniforms = pail_worker_uniforms(worker, program, instance);
    g_autofree Reached *blocks = g_new0(Reached, program->nesting + 1); /* those around an instruction */
    bool found = false;
    for (int i = 0, depth = 0; i < program->instruction_count; i++) {
        const PailInstruction *instruction = &program->instructions[i];
        PailOpcode opcode = instruction->opcode;
        if (opcode == PAIL_OP_IF)
            blocks[depth++] = branch_reached(program, uniforms, instruction->operands[0]);
        else if (opcode == PAIL_OP_LOOP)
            blocks[depth++] = REACHED_MAYBE;
        else if (opcode == PAIL_OP_ELSE)
            blocks[depth - 1] = REACHED_ALWAYS - blocks[depth - 1];
        else if (opcode == PAIL_OP_END_IF || opcode == PAIL_OP_REPEAT)
            depth--;
        if (opcode != PAIL_OP_BAKE3D)
            continue;
        Reached reached = REACHED_ALWAYS;
        for (int block = 0; block < depth; block++)
            reached = MIN(reached, blocks[block]);
        int name = instruction->operands[0];
        PailBakeCall call = {name < program->constant_count
                                 ? pail_sl_string_text(program->constants[name * PAIL_LANES])
                                 : NULL,
                             reached == REACHED_ALWAYS, instance->where};
        if (reached == REACHED_NEVER || (call.name && !*call.name))
            continue;
        found = true;
        if (calls)
            add_call(calls, call);
    }
    return found;
}

static bool find_calls_in_lights(PailShadingWorker *worker, const PailLightSet *set, GArray *calls)
{
    const PailLight *lights = worker->shading->settings.frame->lights;
    const GArray *everywhere = worker->shading->lights_everywhere;
    bool found = false;
    for (int i = 0; i < set->count; i++)
        found |= find_calls(worker, &lights[set->indices[i]].instance, NULL, calls);
    for (guint i = 0; i < everywhere->len; i++)
        found |= find_calls(worker, &lights[g_array_index(everywhere, int, i)].instance, NULL, calls);
    for (int i = 0; i < set->local_count; i++)
        found |= find_calls(worker, &set->local[i]->instance, NULL, calls);
    return found;
}

static bool find_calls_in_primitive(PailShadingWorker *worker, const PailPrimitive *primitive, GArray *calls)
{
    bool found = find_calls_in_lights(worker, primitive->attributes->lights, calls);
    for (PailRole role = 0; role < PAIL_ROLE_COUNT; role++)
        found |= find_calls(worker, pail_role_instance(primitive, role), primitive->poses[0].shape, calls);
    return found;
}

bool pail_bake_expect(PailBake *bake, PailShadingWorker *worker, const PailPrimitive *primitive)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(PailBakeCall));
    find_calls_in_primitive(worker, primitive, calls);
    for (guint i = 0; i < calls->len; i++) {
        PailBakeCall call = g_array_index(calls, PailBakeCall, i);
        if (call.certain && call.name)
            add_part(bake, call.name, call.where, g_new0(PailPointCloud, 1),
                     worker->shading->settings.diagnostics);
    }
    return calls->len > 0;
}

GArray *pail_frame_find_bakes(const PailFrame *frame, PailDiagnostics *diagnostics)
{
    GArray *calls = g_array_new(false, false, sizeof(PailBakeCall));
    if (!pail_frame_may_bake(frame, NULL))
        return calls;
    PailShadingSettings settings = {frame, pail_texture_cache_new(0, NULL, diagnostics), diagnostics,
                                    .cache = pail_shader_cache_new()};
    PailShading *shading = pail_shading_new(&settings);
    PailShadingWorker *worker = pail_shading_worker_new(shading, NULL);
    for (int i = 0; i < frame->primitive_count; i++)
        if (frame->primitives[i]->attributes->seen_by.camera)
            find_calls_in_primitive(worker, frame->primitives[i], calls);
    pail_shading_worker_free(worker);
    pail_shading_free(shading);
    pail_shader_cache_free(settings.cache);
    pail_texture_cache_free(settings.textures);
    return calls;
}

void pail_bake_grid(PailBake *bake, PailShadingWorker *worker, PailGrid *grid)
{
    const PailAttributes *attributes = grid->primitive->attributes;
    bool needs_colour =
        bakes(attributes->atmosphere) || find_calls_in_lights(worker, attributes->lights, NULL);
    PailBaking outer = worker->baking;
    worker->baking = (PailBaking){bake, grid};
    g_autofree PailDisplaced *displaced = pail_shading_traits(worker, grid->primitive).moves_points
                                              ? pail_shade_displacement(worker, grid)
                                              : NULL;
    pail_shade_effects(worker, grid, displaced, needs_colour);
    worker->baking = outer;
}
