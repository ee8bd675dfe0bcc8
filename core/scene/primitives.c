/* Joins a shape to the graphics state, which makes a primitive. */
#include "scene/interpreter.h"

#include <string.h>

/* The most that a primitive turns from one pose to the next. A chord of 10 degrees strays from its arc by
 * 0.4% of the radius. */
#define MAX_TURN (PAIL_PI / 18)

/* ---- Level of detail */

static float ramp(float x, float from, float to)
{
    return x < from ? 0 : x >= to ? 1 : (x - from) / (to - from);
}

/* A model that fades in takes the low detail numbers, and one that fades out gives them up at the same
 * pace, so two that share a transition never overlap or leave a gap. */
static void find_detail_range(const PailState *state, float range[2])
{
    const float *limits = state->detail_range;
    float detail = pail_min(state->detail, 1e29f);
    range[0] = ramp(detail, limits[2], limits[3]);
    range[1] = ramp(detail, limits[0], limits[1]);
}

bool pail_detail_is_seen(const PailInterpreter *in)
{
    float range[2];
    find_detail_range(&in->state, range);
    return range[0] < range[1];
}

/* ---- Poses */

typedef struct {
    const PailShape *const *shapes;
    const float *times;
    int count;
} Deformation;

static int compare_times(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Leaves in `in->times` the shutter's ends and every key between them, ascending. */
static void list_key_times(PailInterpreter *in, const Deformation *deformation, const PailTransform *camera)
{
    float open = in->settings.camera.shutter_open, close = in->settings.camera.shutter_close;
    GArray *list = g_array_set_size(in->times, 0);
    g_array_append_val(list, open);
    g_array_append_val(list, close);
    g_array_append_vals(list, deformation->times, deformation->count > 1 ? deformation->count : 0);
    pail_transform_list_times(&in->state.transform, list);
    pail_transform_list_times(camera, list);
    g_array_sort(list, compare_times);
    float *times = (float *)list->data;
    guint count = 0;
    for (guint i = 0; i < list->len; i++)
        if (times[i] >= open && times[i] <= close && (count == 0 || times[i] > times[count - 1]))
            times[count++] = times[i];
    g_array_set_size(list, count);
}

static int choose_times(PailInterpreter *in, const Deformation *deformation, float chosen[PAIL_MAX_POSES])
{
    const PailTransform *own = &in->state.transform, *camera = &in->world->camera;
    float open = in->settings.camera.shutter_open, close = in->settings.camera.shutter_close;
    chosen[0] = open;
    if (open == close || (deformation->count == 1 && !own->mover && !camera->mover))
        return 1;
    list_key_times(in, deformation, camera);
    const float *keys = (const float *)in->times->data;
    int count = 1;
    for (guint i = 1; i < in->times->len && count <= PAIL_MAX_POSES; i++) {
        float turn = pail_transform_turn(own, keys[i - 1], keys[i]) +
                     pail_transform_turn(camera, keys[i - 1], keys[i]);
        int steps = (int)pail_clamp(ceilf(turn / MAX_TURN - 1e-3f), 1, PAIL_MAX_POSES);
        for (int step = 1; step <= steps; step++, count++)
            if (count < PAIL_MAX_POSES)
                chosen[count] =
                    step == steps ? keys[i] : pail_lerp(keys[i - 1], keys[i], (float)step / (float)steps);
    }
    if (count <= PAIL_MAX_POSES)
        return count;
    for (int i = 1; i < PAIL_MAX_POSES; i++)
        chosen[i] = i == PAIL_MAX_POSES - 1 ? close : pail_lerp(open, close, (float)i / (PAIL_MAX_POSES - 1));
    return PAIL_MAX_POSES;
}

static PailPose pose_at(const PailInterpreter *in, const Deformation *deformation, float time)
{
    float open = in->settings.camera.shutter_open, close = in->settings.camera.shutter_close;
    PailPose pose = {.time = time == open ? 0 : (time - open) / (close - open),
                     .object_to_camera = pail_to_camera_at(in, &in->state.transform, time)};
    pose.object_to_world = pail_transform_at(&in->state.transform, time);
    if (in->state.transform.ends_in_camera) {
        PailMatrix world_to_camera = pail_transform_at(&in->world->camera, time), camera_to_world;
        pail_matrix_invert(&world_to_camera, &camera_to_world);
        pose.object_to_world = pail_matrix_multiply(&pose.object_to_world, &camera_to_world);
    }
    int key = pail_motion_locate(deformation->times, deformation->count, time, &pose.blend);
    pose.shape = deformation->shapes[key];
    pose.next_shape = deformation->shapes[pose.blend > 0 ? key + 1 : key];
    return pose;
}

static bool is_finite(const PailMatrix *matrix)
{
    float zero = 0;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            zero += matrix->m[i][j] * 0;
    return zero == 0;
}

static bool set_poses(PailInterpreter *in, const Deformation *deformation, PailPrimitive *primitive)
{
    float times[PAIL_MAX_POSES];
    int time_count = choose_times(in, deformation, times);
    PailPose *poses = pail_arena_array(in->geometry->arena, PailPose, time_count);
    bool moves = false;
    int count = 0;
    for (int i = 0; i < time_count; i++) {
        PailPose pose = pose_at(in, deformation, times[i]);
        if (!is_finite(&pose.object_to_camera))
            return pail_request_error(in, "its transformation has overflowed");
        /* Times that round to one would make a segment of no length. */
        count -= count > 0 && pose.time <= poses[count - 1].time;
        poses[count++] = pose;
        primitive->deforms =
            primitive->deforms || pose.shape != poses[0].shape || pose.blend != poses[0].blend;
        moves = moves || !pail_matrix_equal(&pose.object_to_camera, &poses[0].object_to_camera) ||
                !pail_matrix_equal(&pose.object_to_world, &poses[0].object_to_world);
    }
    primitive->poses = poses;
    primitive->pose_count = moves || primitive->deforms ? count : 1;
    return true;
}

void pail_camera_set_poses(PailInterpreter *in, PailCamera *camera)
{
    PailTransform own = in->state.transform;
    in->state.transform = (PailTransform){.matrix = PAIL_MATRIX_IDENTITY};
    float times[PAIL_MAX_POSES], open = camera->shutter_open;
    int count = choose_times(in, &(Deformation){.count = 1}, times);
    in->state.transform = own;
    PailCameraPose *poses = pail_arena_array(in->store->arena, PailCameraPose, count);
    for (int i = 0; i < count; i++) {
        poses[i].time = i == 0 ? 0 : (times[i] - open) / (camera->shutter_close - open);
        poses[i].world_to_camera = pail_transform_at(&in->world->camera, times[i]);
        pail_matrix_invert(&poses[i].world_to_camera, &poses[i].camera_to_world);
    }
    camera->poses = poses;
    camera->pose_count = count;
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

static float displacement_stretch(PailInterpreter *in, const PailPrimitive *primitive)
{
    const PailAttributes *attributes = primitive->attributes;
    const char *name = attributes->displacement_space;
    PailTransform space;
    if (in->state.displacement_matrix)
        return greatest_stretch(in->state.displacement_matrix);
    if (strcmp(name, "shader") == 0 && attributes->displacement)
        return greatest_stretch(&attributes->displacement->shader_to_camera);
    if (strcmp(name, "object") != 0) {
        if (pail_find_space(in, name, &space)) {
            PailMatrix to_camera = pail_to_camera_at(in, &space, in->settings.camera.shutter_open);
            if (pail_matrix_is_affine(&to_camera))
                return greatest_stretch(&to_camera);
        }
        pail_request_warning_once(
            in, "a displacement bound cannot be in \"%s\" space; object space stands in", name);
    }
    float stretch = 0;
    for (int i = 0; i < primitive->pose_count; i++)
        stretch = pail_max(greatest_stretch(&primitive->poses[i].object_to_camera), stretch);
    return stretch;
}

static const PailAttributes *shared_attributes(PailInterpreter *in, bool right_handed)
{
    PailState *state = &in->state;
    if (!state->kept || state->kept->right_handed != right_handed) {
        PailAttributes *kept = pail_store_keep(in->store, state->attributes);
        kept->right_handed = right_handed;
        if (!kept->surface)
            kept->surface = pail_shader_library_default(in->reader->shaders);
        state->kept = kept;
    }
    return state->kept;
}

/* Blocks that change only the transformation can then share the attributes from around them. */
static void share_with_block(PailInterpreter *in)
{
    if (in->blocks->len == 0)
        return;
    PailBlock *block = &g_array_index(in->blocks, PailBlock, in->blocks->len - 1);
    if (block->kind == PAIL_BLOCK_ATTRIBUTE && block->state.revision == in->state.revision)
        block->state.kept = in->state.kept;
}

void pail_add_primitive(PailInterpreter *in, const PailShape *const *shapes, const float *times, int count)
{
    PailPrimitive primitive = {.where = in->where};
    find_detail_range(&in->state, primitive.detail_range);
    if (primitive.detail_range[0] >= primitive.detail_range[1] ||
        !set_poses(in, &(Deformation){shapes, times, count}, &primitive))
        return;
    if (in->primitives->len == PAIL_MAX_PRIMITIVES) {
        pail_request_refuse(in, "past the limit of %d primitives", PAIL_MAX_PRIMITIVES);
        return;
    }
    uint64_t index = in->primitives->len;
    primitive.number = in->procedural ? in->first_number + index : index << PAIL_PROCEDURAL_NUMBER_BITS;
    /* A mirror turns the cross product inside out, but the outside stays the outside. */
    primitive.flip_normals =
        in->state.inside_out != (pail_matrix_determinant(&primitive.poses[0].object_to_camera) < 0);
    primitive.attributes = shared_attributes(in, primitive.flip_normals);
    share_with_block(in);
    if (primitive.attributes->displacement_bound > 0)
        primitive.displacement_radius =
            pail_min(primitive.attributes->displacement_bound * displacement_stretch(in, &primitive), 1e30f);
    primitive.solid = pail_solid_for_primitive(in);
    g_ptr_array_add(in->primitives, pail_store_keep(in->geometry, primitive));
}

void pail_add_shape(PailInterpreter *in, const PailShape *shape)
{
    if (in->object)
        pail_object_record_shape(in, shape);
    else if (in->motion.open && !in->motion.other_count)
        pail_motion_add_shape(in, shape);
    else
        pail_add_primitive(in, &shape, &(float){0}, 1);
}
