/* Views are worked out in the space of the shot's camera, whose scale and handedness they then have. */
#include "model/work_view.h"

#include <string.h>

#include "model/edits_rib.h"
#include "model/object_commands.h"
#include "model/shot.h"

#define FARTHEST 1e30f
#define TOP_MARGIN 1.3
/* The top view's cut lies this far up from the camera to a ceiling. */
#define CUT_SHARE 0.8
enum { FEWER_SAMPLES_A_STEP = 4, WIDE_VIEW_DEGREES = 60, WIDEST_VIEW_DEGREES = 140 };

char *pail_work_view_to_rib(const PailWorkView *preview, const PailShotInfo *shot)
{
    if (shot->size == 0)
        return g_strdup("");
    g_autoptr(PailEdits) edits = pail_edits_new(NULL);
    PailShotInfo wanted = *shot;
    pail_shot_set_size(&wanted, MAX(shot->width >> preview->size_halvings, 1),
                       MAX(shot->height >> preview->size_halvings, 1));
    for (int step = 0; step < preview->quality_steps; step++)
        pail_shot_set_samples(&wanted, MAX(pail_shot_samples(&wanted) / FEWER_SAMPLES_A_STEP, 1));
    if (preview->viewpoint != PAIL_VIEWPOINT_CAMERA) {
        float aspect = (float)wanted.width * wanted.pixel_aspect / (float)wanted.height;
        float half = preview->field_of_view > 0 ? MAX(1 / aspect, 1) : preview->half_height;
        edits->has_camera = true;
        memcpy(edits->world_to_camera, preview->world_to_camera, sizeof edits->world_to_camera);
        memcpy(wanted.screen_window, (float[]){-half * aspect, half * aspect, -half, half},
               sizeof wanted.screen_window);
        wanted.perspective = preview->field_of_view > 0;
        wanted.field_of_view = preview->field_of_view;
        wanted.near_clip = preview->near_clip;
        wanted.far_clip = FARTHEST;
        wanted.f_stop = 0;
    }
    pail_shot_state(edits->properties, shot, &wanted);
    return pail_edits_to_rib(edits, NULL);
}

bool pail_work_view_equal(const PailWorkView *a, const PailWorkView *b)
{
    return a->size_halvings == b->size_halvings && a->quality_steps == b->quality_steps &&
           a->viewpoint == b->viewpoint && pail_floats_equal(a->world_to_camera, b->world_to_camera, 16) &&
           a->field_of_view == b->field_of_view && a->half_height == b->half_height &&
           a->near_clip == b->near_clip;
}

/* ---- From above */

static PailVec3 up_in_camera(const float world_to_camera[16])
{
    PailMatrix to_camera = pail_matrix_load(world_to_camera);
    return pail_vec3_normalize(pail_matrix_vector(&to_camera, pail_manipulator_up(world_to_camera)));
}

/* Whether it is above, below or around the point. `up` is along an axis. */
static bool covers(PailBound box, PailVec3 point, PailVec3 up)
{
    for (int axis = 0; axis < 3; axis++) {
        float place = pail_vec3_axis(point, axis);
        if (pail_vec3_axis(up, axis) == 0 &&
            (place < pail_vec3_axis(box.min, axis) || place > pail_vec3_axis(box.max, axis)))
            return false;
    }
    return true;
}

/* The height above the camera of the lowest object that is over both it and the subject, or of the top of one
 * that encloses them; INFINITY if there is none. `top` gets that of the highest object. */
static double find_ceiling(PailSceneEditor *editor, const float world_to_camera[16], PailVec3 subject,
                           double *top)
{
    const PailObjectList *objects = pail_scene_editor_lists(editor)->objects;
    PailMatrix to_camera = pail_matrix_load(world_to_camera),
               to_world = pail_matrix_load_inverse(world_to_camera);
    PailVec3 up = pail_manipulator_up(world_to_camera), eye = pail_vec3_load(to_world.m[3]);
    double ceiling = INFINITY, scale = pail_vec3_length(pail_matrix_vector(&to_camera, up));
    for (int i = 0; i < pail_object_list_count(objects); i++) {
        const PailObjectInfo *object = objects->objects->pdata[i];
        PailBound box = pail_object_bound(editor, object->name);
        if (!pail_bound_is_finite(box) || pail_object_is_hidden(editor, object->name))
            continue;
        double ends[] = {scale * pail_vec3_dot(pail_vec3_sub(box.min, eye), up),
                         scale * pail_vec3_dot(pail_vec3_sub(box.max, eye), up)};
        double low = MIN(ends[0], ends[1]), high = MAX(ends[0], ends[1]);
        *top = MAX(*top, high);
        if (high > 0 && covers(box, eye, up) && covers(box, subject, up))
            ceiling = MIN(ceiling, low > 0 ? low : high);
    }
    return ceiling;
}

void pail_work_view_look_down(PailWorkView *preview, PailSceneEditor *editor,
                              const PailVisiblePoints *visible)
{
    PailShotInfo shot = pail_scene_editor_shot(editor);
    const float *camera = shot.world_to_camera;
    PailMatrix to_camera = pail_matrix_load(camera);
    PailVec3 up = up_in_camera(camera), subject = pail_matrix_point(&to_camera, visible->subject);
    PailVec3 ahead = pail_vec3_orthonormalize((PailVec3){0, up.z * -1e-3, 1}, up),
             right = pail_vec3_cross(up, ahead);
    double size = visible->view_height * pail_vec3_length(pail_vec3_load(camera)), top = size;
    double ceiling = find_ceiling(editor, camera, visible->subject, &top);

    PailBound box = {0}; /* along right, ahead and up, from the camera */
    const PailRig *lights = pail_scene_editor_lights(editor);
    for (int i = -2; i < pail_rig_count(lights); i++) {
        PailLightPose pose = {0};
        if (i >= 0 && (!pail_light_pose(pail_rig_light(lights, i), &pose) || pose.distant))
            continue;
        PailVec3 point =
            i >= 0 ? pail_matrix_point(&to_camera, pose.from)
                   : pail_vec3_add_scaled(subject, pail_vec3_add_scaled(ahead, right, 2 * i + 3), size / 2);
        box = pail_bound_add(box, (PailVec3){pail_vec3_dot(point, right), pail_vec3_dot(point, ahead),
                                             pail_vec3_dot(point, up)});
    }
    double height = MAX(top, box.max.z) + size, aspect = shot.width * (double)shot.pixel_aspect / shot.height;
    PailVec3 middle = pail_bound_centre(box), extent = pail_bound_size(box);
    PailVec3 eye = pail_vec3_add_scaled(pail_vec3_add_scaled(pail_vec3_scale(up, height), right, middle.x),
                                        ahead, middle.y);
    preview->viewpoint = PAIL_VIEWPOINT_TOP;
    pail_matrix_store(preview->world_to_camera,
                      pail_matrix_look(&to_camera, eye, pail_vec3_scale(up, -1), ahead));
    preview->half_height = (float)(TOP_MARGIN * MAX(extent.y, extent.x / aspect) / 2);
    preview->near_clip = (float)(isinf(ceiling) ? size / 2 : height - CUT_SHARE * ceiling);
}

/* ---- Through a light */

void pail_work_view_look_through_light(PailWorkView *preview, PailSceneEditor *editor,
                                       const PailVisiblePoints *visible)
{
    const PailLightInfo *light = pail_scene_editor_selected(editor);
    PailLightPose pose;
    if (!light || !pail_light_pose(light, &pose))
        return;
    PailShotInfo shot = pail_scene_editor_shot(editor);
    const float *camera = shot.world_to_camera;
    PailMatrix to_camera = pail_matrix_load(camera);
    PailVec3 eye = pail_matrix_point(&to_camera, pose.from),
             subject = pail_matrix_point(&to_camera, visible->subject);
    PailVec3 ahead =
        pail_vec3_normalize(pail_vec3_sub(pose.aims ? pail_matrix_point(&to_camera, pose.to) : subject, eye));
    double size = visible->view_height * pail_vec3_length(pail_vec3_load(camera));
    const PailParameter *cone = pail_light_parameter(light, "coneangle", PAIL_TYPE_FLOAT);
    if (!(pail_vec3_length(ahead) > 0))
        return;
    preview->viewpoint = PAIL_VIEWPOINT_LIGHT;
    preview->near_clip = (float)(size / 1000);
    if (pose.distant) {
        eye = pail_vec3_add_scaled(subject, ahead, -3 * size);
        preview->half_height = (float)(0.75 * size);
    } else {
        preview->field_of_view =
            cone ? (float)CLAMP(2.2 * cone->floats[0] * 180 / G_PI, 1, WIDEST_VIEW_DEGREES)
                 : WIDE_VIEW_DEGREES;
    }
    pail_matrix_store(preview->world_to_camera,
                      pail_matrix_look(&to_camera, eye, ahead, up_in_camera(camera)));
}
