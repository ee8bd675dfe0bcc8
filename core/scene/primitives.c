#include "scene/primitives.h"

#include "base/const.h"
#include "base/hash.h"
#include "base/strings.h"
#include "scene/material_slots.h"
#include "scene/object_names.h"

#include <string.h>

/* A primitive's number is its slot, followed by so many bits for those that a procedural makes. */
enum { PROCEDURAL_NUMBER_BITS = 36 };

/* Of the moves of a part and of its assemblies within one procedural, so many in a row fit in its bound. */
enum { MOST_NESTED_MOVES = 4 };

typedef struct {
    const PailFrame *frame;
    const PailWorld *world;
    const PailPrimitive *parent;
    PailArena *arena, *materials;
    PailObjectNamer namer;
    const char *boundary;      /* the shader's name */
    GPtrArray *inner_moves;    /* the placements that may apply inside procedurals */
    GPtrArray *slot_overrides; /* the records of those that may be of material slots */

    /* Neighbours are mostly alike, so what was found for the last instance is tried first. */
    const PailInstance *last;
    const PailRecord *last_override;
    const PailMatrix *last_placement;
    const PailAttributes *last_attributes;
    uint64_t identity, twins;
    GHashTable *twin_counts; /* by identity, but for the last one */
} Builder;

/* ---- Overrides */

/* What the overrides of an instance's name, its material and its assemblies come to. */
typedef struct {
    const PailRecord *own, *of_material; /* or NULL */
    uint64_t version;                    /* 0 if there are none */
    bool hidden;
    int removed;
    const PailMatrix *placement;
} Overrides;

/* NULL if it has none. A name that the instance has too counts once. */
static const PailRecord *find_override(const Builder *builder, const PailInstance *instance,
                                       const PailAssembly *assembly)
{
    GHashTable *overrides = builder->frame->overrides;
    return strcmp(assembly->name, instance->name) != 0 ? g_hash_table_lookup(overrides, assembly->name)
                                                       : NULL;
}

static const PailRecord *find_material_override(const Builder *builder, const PailInstance *instance)
{
    const char *material = pail_material_name(pail_world_record(builder->world, instance->material)->data);
    g_autofree char *name = material ? pail_material_override_name(material) : NULL;
    return name ? g_hash_table_lookup(builder->frame->overrides, name) : NULL;
}

static void add_placement(const Builder *builder, const PailMatrix *placement, Overrides *sum)
{
    if (placement && sum->placement) {
        PailMatrix both = pail_matrix_multiply(sum->placement, placement);
        sum->placement = pail_arena_copy(builder->arena, &both, sizeof both);
    } else if (placement) {
        sum->placement = placement;
    }
}

static void add_override(const Builder *builder, const PailRecord *record, bool may_move, Overrides *sum)
{
    if (!record)
        return;
    const PailOverride *override = record->data;
    sum->version = pail_hash_child(sum->version, record->version);
    sum->hidden |= override->hidden;
    sum->removed = MAX(sum->removed, override->removed);
    if (may_move && (!builder->parent || override->moves_contents))
        add_placement(builder, override->placement, sum);
}

static const PailRecord *find_slot_override(const Builder *builder, const PailInstance *instance)
{
    for (guint i = 0; i < builder->slot_overrides->len; i++) {
        const PailRecord *record = builder->slot_overrides->pdata[i];
        if (pail_material_slot_has(((const PailOverride *)record->data)->name, builder->world, instance))
            return record;
    }
    return NULL;
}

/* The names that contents share with their procedural move them only through its placement. */
static Overrides sum_overrides(Builder *builder, const PailInstance *instance)
{
    GHashTable *overrides = builder->frame->overrides;
    if (!overrides)
        return (Overrides){0};
    const PailInstance *parent = builder->parent ? builder->parent->instance : NULL;
    const char *name = parent ? instance->name : pail_object_namer_next(&builder->namer, instance);
    Overrides sum = {.own = g_hash_table_lookup(overrides, name),
                     .of_material = find_material_override(builder, instance)};
    add_override(builder, sum.of_material, false, &sum);
    add_override(builder, sum.own, !parent || strcmp(name, parent->name) != 0, &sum);
    bool is_inherited = false;
    for (const PailAssembly *assembly = instance->assembly; assembly; assembly = assembly->outer) {
        is_inherited |= parent && assembly == parent->assembly;
        add_override(builder, find_override(builder, instance, assembly), !is_inherited, &sum);
    }
    const PailRecord *of_slot = find_slot_override(builder, instance);
    if (of_slot)
        sum.version = pail_hash_child(sum.version, of_slot->version);
    if (parent && builder->parent->placement) {
        sum.version = pail_hash_child(sum.version, builder->parent->version);
        add_placement(builder, builder->parent->placement, &sum);
    }
    return sum;
}

static GPtrArray *list_inner_moves(const PailWorld *world)
{
    GPtrArray *moves = g_ptr_array_new();
    for (int i = 0; i < pail_world_slot_count(world, PAIL_RECORD_OVERRIDE); i++) {
        const PailOverride *override = pail_world_slot(world, PAIL_RECORD_OVERRIDE, i)->data;
        if (override && override->placement && override->moves_contents)
            g_ptr_array_add(moves, pail_unconst(override->placement));
    }
    return moves;
}

static GPtrArray *list_slot_overrides(const PailWorld *world)
{
    GPtrArray *records = g_ptr_array_new();
    for (int i = 0; i < pail_world_slot_count(world, PAIL_RECORD_OVERRIDE); i++) {
        const PailRecord *record = pail_world_slot(world, PAIL_RECORD_OVERRIDE, i);
        if (record->data && strstr(((const PailOverride *)record->data)->name, PAIL_SLOT_SEPARATOR))
            g_ptr_array_add(records, pail_unconst(record));
    }
    return records;
}

/* The same procedural, with a bound that holds its contents wherever overrides may have moved them. */
static PailShapeKeys widen_procedural(const Builder *builder, const PailInstance *instance,
                                      PailShapeKeys keys)
{
    const GPtrArray *moves = builder->inner_moves;
    PailMatrix to_world = pail_transform_at(&instance->transform, builder->frame->camera.shutter_open), back;
    if (moves->len == 0 || !pail_matrix_invert(&to_world, &back))
        return keys;
    PailShape *shape = pail_arena_copy(builder->arena, keys.shapes[0], sizeof *shape);
    for (guint depth = 0; depth < MIN(moves->len, MOST_NESTED_MOVES); depth++) {
        PailBound before = shape->procedural.bound;
        for (guint i = 0; i < moves->len; i++) {
            PailMatrix moved = pail_matrix_multiply(&to_world, moves->pdata[i]);
            moved = pail_matrix_multiply(&moved, &back);
            shape->procedural.bound =
                pail_bound_union(shape->procedural.bound, pail_bound_transform(before, &moved));
        }
    }
    keys.shapes = pail_arena_copy(builder->arena, &shape, sizeof(void *));
    return keys;
}

/* From the outermost assembly inward. */
static void link_assemblies(const Builder *builder, const PailInstance *instance,
                            const PailAssembly *assembly, PailAttributes *attributes)
{
    if (!assembly)
        return;
    link_assemblies(builder, instance, assembly->outer, attributes);
    const PailRecord *record = find_override(builder, instance, assembly);
    const PailAttributeChanges *whole = record ? &((const PailOverride *)record->data)->changes : NULL;
    if (whole)
        pail_attribute_changes_apply(
            &(PailAttributeChanges){.links = whole->links, .link_count = whole->link_count}, attributes,
            builder->materials);
}

/* ---- Attributes */

/* Solid textures move with their object. */
static void move_shader(const PailShaderInstance **shader, const PailMatrix *placement, PailArena *arena)
{
    if (!*shader)
        return;
    PailShaderInstance *moved = pail_arena_copy(arena, *shader, sizeof *moved);
    moved->transform = pail_transform_then(&moved->transform, placement, arena);
    *shader = moved;
}

static void apply_overrides(const Builder *builder, const PailInstance *instance, const Overrides *overrides,
                            PailAttributes *attributes)
{
    const PailRecord *own = overrides->own, *of_material = overrides->of_material;
    const PailMatrix *placement = overrides->placement;
    link_assemblies(builder, instance, instance->assembly, attributes);
    if (of_material)
        pail_attribute_changes_apply(&((const PailOverride *)of_material->data)->changes, attributes,
                                     builder->materials);
    if (own)
        pail_attribute_changes_apply(&((const PailOverride *)own->data)->changes, attributes,
                                     builder->materials);
    const PailRecord *of_slot = find_slot_override(builder, instance);
    if (of_slot)
        pail_attribute_changes_apply(&((const PailOverride *)of_slot->data)->changes, attributes,
                                     builder->materials);
    if (placement) {
        move_shader(&attributes->surface, placement, builder->materials);
        move_shader(&attributes->displacement, placement, builder->materials);
        move_shader(&attributes->interior, placement, builder->materials);
        move_shader(&attributes->medium, placement, builder->materials);
    }
}

/* The material itself, where the instance adds nothing to it. */
static const PailAttributes *compose(const Builder *builder, const PailInstance *instance,
                                     const Overrides *overrides)
{
    const PailMaterial *material = pail_world_record(builder->world, instance->material)->data;
    float shading_rate = pail_world_options(builder->frame->world)->shading_rate;
    if (!overrides->version && shading_rate == 0 && material->name == instance->name &&
        material->lights == instance->lights && material->groups == instance->groups &&
        pail_seen_by_equal(material->seen_by, instance->seen_by))
        return material;
    PailAttributes *attributes = pail_arena_array(builder->materials, PailAttributes, 1);
    *attributes = pail_instance_attributes(instance, material);
    if (shading_rate > 0)
        attributes->shading_rate = shading_rate;
    if (overrides->version)
        apply_overrides(builder, instance, overrides, attributes);
    return attributes;
}

/* Nothing need meet a surface that is not there. Its medium is seen as the instance says. The other operands
 * of a solid need it, and so do the contents of a procedural. */
static const PailAttributes *hide_boundary(Builder *builder, const PailPrimitive *primitive)
{
    const PailAttributes *attributes = primitive->attributes;
    const PailShader *surface = attributes->surface->shader;
    if (attributes->surface->name != builder->boundary || !pail_shader_is_standard(surface) ||
        primitive->solid || primitive->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL)
        return attributes;
    PailAttributes *hidden = pail_arena_copy(builder->materials, attributes, sizeof *hidden);
    hidden->seen_by = (PailSeenBy){0};
    return hidden;
}

static const PailAttributes *attributes_of(Builder *builder, const PailInstance *instance,
                                           const Overrides *overrides)
{
    const PailInstance *last = builder->last;
    if (!last || builder->last_override != overrides->own ||
        !builder->last_placement != !overrides->placement || last->material != instance->material ||
        last->lights != instance->lights || last->assembly != instance->assembly ||
        !pail_seen_by_equal(last->seen_by, instance->seen_by) || last->groups != instance->groups ||
        (last->name != instance->name && strcmp(last->name, instance->name) != 0))
        builder->last_attributes = compose(builder, instance, overrides);
    builder->last = instance;
    builder->last_override = overrides->own;
    builder->last_placement = overrides->placement;
    return builder->last_attributes;
}

/* ---- Poses */

static PailPose pose_at(const PailCamera *camera, const PailTransform *transform, const PailShapeKeys *keys,
                        float time)
{
    float open = camera->shutter_open, close = camera->shutter_close;
    PailPose pose = {.time = time == open ? 0 : (time - open) / (close - open),
                     .object_to_camera = pail_camera_view_at(camera, transform, time)};
    if (transform->anchor == PAIL_ANCHOR_WORLD) {
        pose.object_to_world = pail_transform_at(transform, time);
    } else {
        PailMatrix world_to_camera = pail_transform_at(&camera->transform, time), camera_to_world;
        pail_matrix_invert(&world_to_camera, &camera_to_world);
        pose.object_to_world = pail_matrix_multiply(&pose.object_to_camera, &camera_to_world);
    }
    int key = pail_motion_locate(keys->times, keys->count, time, &pose.blend);
    pose.shape = keys->shapes[key];
    pose.next_shape = keys->shapes[pose.blend > 0 ? key + 1 : key];
    return pose;
}

static bool set_poses(const Builder *builder, const PailTransform *transform, const PailShapeKeys *keys,
                      PailPrimitive *primitive)
{
    const PailCamera *camera = &builder->frame->camera;
    PailMovement movement = {camera->shutter_open,
                             camera->shutter_close,
                             {transform, &camera->transform},
                             keys->times,
                             keys->count > 1 ? keys->count : 0};
    float times[PAIL_MAX_POSES];
    int time_count = pail_movement_times(&movement, times);
    PailPose *poses = pail_arena_array(builder->arena, PailPose, time_count);
    bool moves = false;
    int count = 0;
    for (int i = 0; i < time_count; i++) {
        PailPose pose = pose_at(camera, transform, keys, times[i]);
        if (!pail_matrix_is_finite(&pose.object_to_camera)) {
            pail_error(builder->world->diagnostics, primitive->where,
                       "a primitive's transformation has overflowed");
            return false;
        }
        /* Times that round to one would make a segment of no length. */
        count -= count > 0 && pose.time <= poses[count - 1].time;
        poses[count++] = pose;
        primitive->deforms =
            primitive->deforms || pose.shape != poses[0].shape || pose.blend != poses[0].blend;
        moves = moves || (i > 0 && (!pail_matrix_equal(&pose.object_to_camera, &poses[0].object_to_camera) ||
                                    !pail_matrix_equal(&pose.object_to_world, &poses[0].object_to_world)));
    }
    primitive->poses = poses;
    primitive->pose_count = moves || primitive->deforms ? count : 1;
    return true;
}

/* ---- The rest of a primitive */

/* The most that a matrix lengthens any vector, or a little more: Gershgorin's bound on its square. */
static float greatest_stretch(const PailMatrix *matrix)
{
    float greatest = 0;
    for (int i = 0; i < 3; i++) {
        float sum = 0;
        for (int j = 0; j < 3; j++)
            sum += fabsf(pail_vec3_dot(pail_vec3_load(matrix->m[i]), pail_vec3_load(matrix->m[j])));
        greatest = pail_max(sum, greatest);
    }
    return sqrtf(greatest);
}

static float displacement_stretch(const PailCamera *camera, const PailInstance *instance,
                                  const PailPrimitive *primitive)
{
    float stretch = 0;
    if (instance->displacement_space) {
        PailMatrix to_camera = pail_camera_view(camera, instance->displacement_space);
        stretch = primitive->placement ? pail_max(greatest_stretch(primitive->placement), 1) : 1;
        return stretch * greatest_stretch(&to_camera);
    }
    for (int i = 0; i < primitive->pose_count; i++)
        stretch = pail_max(greatest_stretch(&primitive->poses[i].object_to_camera), stretch);
    return stretch;
}

static bool is_mirrored(const PailMatrix *matrix)
{
    return pail_matrix_determinant(matrix) < 0;
}

/* A mirror turns the cross product inside out, but the outside stays the outside. */
static bool flips_normals(const PailCamera *camera, PailOrientation orientation, const PailPose *pose)
{
    bool flips = orientation.inside_out != is_mirrored(&pose->object_to_camera);
    if (orientation.measured == PAIL_ANCHOR_CAMERA)
        return flips;
    PailMatrix measure =
        pail_camera_view(camera, &(PailTransform){PAIL_MATRIX_IDENTITY, .anchor = orientation.measured});
    return flips != is_mirrored(&measure);
}

static bool set_detail_range(const Builder *builder, const PailInstance *instance, PailPrimitive *primitive)
{
    if (!instance->detail)
        return true;
    PailDetail detail = *instance->detail;
    if (primitive->placement)
        detail.transform = pail_transform_then(&detail.transform, primitive->placement, builder->arena);
    return pail_detail_range(&detail, &builder->frame->camera, primitive->detail_range);
}

/* From its names and the build of its shape, which animation leaves alone, and then its rank among twins. */
static uint64_t key_of(Builder *builder, const PailInstance *instance, const PailShape *shape)
{
    uint64_t identity = pail_hash_child(pail_hash_child(g_str_hash(instance->name), shape->kind),
                                        shape->position ? shape->position->count : 0);
    if (instance->assembly && strcmp(instance->assembly->name, instance->name) != 0)
        identity = pail_hash_child(identity, g_str_hash(instance->assembly->name));
    if (identity != builder->identity) {
        if (builder->twins > 0)
            g_hash_table_insert(builder->twin_counts, GSIZE_TO_POINTER(builder->identity),
                                GSIZE_TO_POINTER(builder->twins));
        builder->identity = identity;
        builder->twins =
            GPOINTER_TO_SIZE(g_hash_table_lookup(builder->twin_counts, GSIZE_TO_POINTER(identity)));
    }
    return pail_hash_child(identity ^ (builder->parent ? builder->parent->key : 0), builder->twins++);
}

/* The numbers of a procedural's contents lie between its own and that of the next instance. */
static uint64_t number_of(const PailPrimitive *parent, int slot)
{
    uint64_t inner = ((uint64_t)1 << PROCEDURAL_NUMBER_BITS) - 1;
    if (!parent)
        return (uint64_t)slot << PROCEDURAL_NUMBER_BITS;
    return (parent->number & ~inner) + (pail_hash_child(parent->key, 0) & inner >> 1) + 1 + slot;
}

int pail_primitive_slot(const PailPrimitive *primitive)
{
    return (int)(primitive->number >> PROCEDURAL_NUMBER_BITS);
}

/* NULL if the instance is not to be seen. */
static const PailPrimitive *primitive_new(Builder *builder, int slot)
{
    const PailRecord *record = pail_world_slot(builder->world, PAIL_RECORD_INSTANCE, slot);
    const PailInstance *instance = record->data;
    if (!instance)
        return NULL;
    Overrides overrides = sum_overrides(builder, instance);
    PailPrimitive primitive = {.number = number_of(builder->parent, slot),
                               .detail_range = {0, 1},
                               .solid = instance->solid,
                               .placement = overrides.placement,
                               .instance = instance,
                               .where = instance->where};
    if (overrides.hidden || pail_primitive_slot(&primitive) < overrides.removed)
        return NULL;

    const PailCamera *camera = &builder->frame->camera;
    const PailRecord *shape = pail_world_record(builder->world, instance->shape);
    PailTransform transform =
        primitive.placement ? pail_transform_then(&instance->transform, primitive.placement, builder->arena)
                            : instance->transform;
    PailShapeKeys keys = *(const PailShapeKeys *)shape->data;
    if (keys.shapes[0]->kind == PAIL_SHAPE_PROCEDURAL) {
        keys = widen_procedural(builder, instance, keys);
        overrides.placement = NULL; /* its contents move their own shaders */
    }
    if (!set_detail_range(builder, instance, &primitive) ||
        !set_poses(builder, &transform, &keys, &primitive))
        return NULL;
    primitive.attributes = attributes_of(builder, instance, &overrides);
    primitive.attributes = hide_boundary(builder, &primitive);
    primitive.key = key_of(builder, instance, primitive.poses[0].shape);
    primitive.version = pail_hash_child(
        pail_hash_child(record->version, shape->version),
        pail_hash_child(pail_world_record(builder->world, instance->material)->version, overrides.version));
    primitive.flip_normals = flips_normals(camera, instance->orientation, &primitive.poses[0]);
    if (primitive.attributes->displacement_bound > 0)
        primitive.displacement_radius = pail_min(primitive.attributes->displacement_bound *
                                                     displacement_stretch(camera, instance, &primitive),
                                                 1e30f);
    return pail_arena_copy(builder->arena, &primitive, sizeof primitive);
}

const PailPrimitive *const *pail_primitives_new(const PailFrame *frame, const PailWorld *world,
                                                const PailPrimitive *parent, PailArena *arena,
                                                PailArena *materials, int *count)
{
    g_autoptr(GHashTable) twin_counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) inner_moves = list_inner_moves(frame->world),
                         slot_overrides = list_slot_overrides(frame->world);
    Builder builder = {frame,
                       world,
                       parent,
                       arena,
                       materials,
                       .boundary = pail_intern_static("boundary"),
                       .inner_moves = inner_moves,
                       .slot_overrides = slot_overrides,
                       .twin_counts = twin_counts};
    int slot_count = pail_world_slot_count(world, PAIL_RECORD_INSTANCE);
    const PailPrimitive **primitives = pail_arena_array(arena, const PailPrimitive *, slot_count);
    *count = 0;
    for (int slot = 0; slot < slot_count; slot++) {
        const PailPrimitive *primitive = primitive_new(&builder, slot);
        if (primitive)
            primitives[(*count)++] = primitive;
    }
    return primitives;
}
