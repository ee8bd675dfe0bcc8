/* What goes into the open world: instances, which join a shape to the graphics state, lights and coordinate
 * systems. */
#include "base/strings.h"
#include "ri/interpreter.h"
#include "ri/primvars.h"

#include <string.h>

/* ---- Instances */

/* Blocks that change only the transformation can then share the material from around them. */
static void share_with_block(PailInterpreter *in)
{
    if (in->blocks->len == 0)
        return;
    PailBlock *block = &g_array_index(in->blocks, PailBlock, in->blocks->len - 1);
    if (block->kind == PAIL_BLOCK_ATTRIBUTE && block->state.revision == in->state.revision) {
        block->state.kept = in->state.kept;
        block->state.material = in->state.material;
    }
}

void pail_interpreter_keep_material(PailInterpreter *in)
{
    PailState *state = &in->state;
    if (!state->kept) {
        PailMaterial *material = pail_store_keep(in->store, state->attributes);
        if (!material->surface && material->medium)
            material->surface = pail_shader_library_boundary(in->reader->shaders);
        if (!material->surface)
            material->surface = pail_shader_library_default(in->reader->shaders);
        if (material->trace_bias < 0)
            material->trace_bias = in->settings.trace_bias;
        state->kept = material;
    }
}

static void add_material(PailInterpreter *in)
{
    PailState *state = &in->state;
    pail_interpreter_keep_material(in);
    state->material =
        pail_world_add(in->world, PAIL_RECORD_MATERIAL, (PailRecord){state->kept, .store = in->store});
    share_with_block(in);
}

/* NULL for object space. */
static const PailTransform *displacement_space(PailInterpreter *in)
{
    const PailAttributes *attributes = &in->state.attributes;
    const char *name = attributes->displacement_space;
    PailTransform space;
    if (attributes->displacement_bound == 0 || in->state.displacement_space)
        return in->state.displacement_space;
    if (strcmp(name, "shader") == 0 && attributes->displacement)
        return &attributes->displacement->transform;
    if (strcmp(name, "object") == 0)
        return NULL;
    if (pail_state_find_space(&in->state, &in->dictionary.names, name, &space) &&
        space.anchor <= PAIL_ANCHOR_WORLD && pail_matrix_is_affine(&space.matrix))
        return pail_store_keep(in->geometry, space);
    pail_reporter_warning_once(
        &in->reporter, "a displacement bound cannot be in \"%s\" space; object space stands in", name);
    return NULL;
}

static PailHandle add_shape_keys(PailInterpreter *in, PailShapeKeys keys)
{
    static const float still[] = {0};
    PailArena *arena = in->geometry->arena;
    keys.shapes = pail_arena_copy(arena, keys.shapes, sizeof(void *) * keys.count);
    keys.times = keys.count > 1 ? pail_arena_copy(arena, keys.times, sizeof(float) * keys.count) : still;
    return pail_world_add(in->world, PAIL_RECORD_SHAPE,
                          (PailRecord){pail_store_keep(in->geometry, keys), .store = in->geometry});
}

static void add_instance(PailInterpreter *in, PailShapeKeys keys)
{
    const PailState *state = &in->state;
    if (pail_world_slot_count(in->world, PAIL_RECORD_INSTANCE) == PAIL_MAX_PRIMITIVES) {
        pail_reporter_refuse(&in->reporter, "past the limit of %d primitives", PAIL_MAX_PRIMITIVES);
        return;
    }
    if (!state->material)
        add_material(in);
    PailInstance instance = {.shape = add_shape_keys(in, keys),
                             .material = state->material,
                             .transform = state->transform,
                             .name = state->attributes.name,
                             .assembly = state->assembly,
                             .lights = state->attributes.lights,
                             .seen_by = state->attributes.seen_by,
                             .groups = state->attributes.groups,
                             .orientation = state->orientation,
                             .displacement_space = displacement_space(in),
                             .detail = state->detail,
                             .solid = pail_solid_for_primitive(&in->solids, &in->reporter, in->store->arena),
                             .where = in->reporter.where};
    pail_world_add(in->world, PAIL_RECORD_INSTANCE,
                   (PailRecord){pail_store_keep(in->geometry, instance), .store = in->geometry});
}

/* A volume takes no surface from the graphics state, and has a medium even if that has none. */
static void add_volume(PailInterpreter *in, PailShapeKeys keys)
{
    const PailState before = in->state;
    PailAttributes *attributes = pail_state_change(&in->state);
    attributes->surface = attributes->displacement = NULL;
    if (!attributes->medium) {
        PailShaderInstance medium = {pail_intern_static("principledvolume"), .transform = before.transform,
                                     .where = in->reporter.where};
        medium.shader = pail_shader_library_find(in->reader->shaders, in->settings.options.search_paths,
                                                 medium.name, medium.where, in->store);
        attributes->medium =
            medium.shader && pail_shader_is_medium(medium.shader) ? pail_store_keep(in->store, medium) : NULL;
    }
    add_instance(in, keys);
    in->state = before;
}

void pail_interpreter_add_instance(PailInterpreter *in, PailShapeKeys keys)
{
    (keys.shapes[0]->is_volume ? add_volume : add_instance)(in, keys);
}

void pail_interpreter_add_shape(PailInterpreter *in, const PailShape *shape)
{
    if (in->object)
        pail_object_record_shape(in, shape);
    else if (in->motion.open && !in->motion.other_count)
        pail_motion_block_add_shape(&in->motion, in->reporter.where, shape);
    else
        pail_interpreter_add_instance(in, (PailShapeKeys){&shape, .count = 1});
}

void pail_interpreter_begin_assembly(PailInterpreter *in)
{
    PailState *state = &in->state;
    const char *name = state->attributes.name;
    if (!in->world || in->object || !*name || (state->assembly && strcmp(state->assembly->name, name) == 0) ||
        (state->named_at >= 0 && state->named_at != pail_world_slot_count(in->world, PAIL_RECORD_INSTANCE)))
        return;
    PailAssembly assembly = {state->assembly, name, state->transform, in->solids.innermost != NULL};
    state->assembly = pail_store_keep(in->geometry, assembly);
    state->named_at = -1;
}

static void geometry(PailInterpreter *in, const PailCall *call)
{
    const PailShape *shapes[PAIL_TEAPOT_PATCH_COUNT];
    for (int i = 0, count = pail_read_geometry(call, shapes); i < count; i++)
        pail_interpreter_add_shape(in, shapes[i]);
}

/* ---- Lights and coordinate systems */

static void light_source(PailInterpreter *in, const PailCall *call)
{
    pail_light_list_declare(&in->lights, &in->state, call);
}

static void illuminate(PailInterpreter *in, const PailCall *call)
{
    pail_light_list_illuminate(&in->lights, &in->state, call);
}

static void coordinate_system(PailInterpreter *in, const PailCall *call)
{
    if (in->nesting > 0)
        pail_call_warning_once(call,
                               "shaders cannot see a coordinate system that a procedural or an edit names");
    pail_names_define(&in->dictionary.names, PAIL_NAMES_SYSTEM, call->strings[0],
                      pail_store_keep(in->geometry, in->state.transform));
}

const PailRule pail_instance_rules[] = {
    {"Geometry", "sp", PAIL_RULE_GEOMETRY, .control = geometry},
    {"LightSource", "shp", PAIL_RULE_RECORDED, .control = light_source},
    {"AreaLightSource", "s|hp", PAIL_RULE_RECORDED, .control = light_source},
    {"Illuminate", "h1", PAIL_RULE_RECORDED, .control = illuminate},
    {"CoordinateSystem", "s", PAIL_RULE_RECORDED, .control = coordinate_system},
    {"ScopedCoordinateSystem", "s", PAIL_RULE_RECORDED, .control = coordinate_system},
    {0},
};
