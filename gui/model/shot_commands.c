/* Each command copies the edits, changes the copy and commits it. */
#include "model/shot_commands.h"

#include <string.h>

#include "base/const.h"
#include "model/edits_rib.h"
#include "model/object_commands.h"
#include "model/shot.h"

#define FIRST_F_STOP 2.8
#define FRAME_MARGIN 1.08
/* An object is a backdrop if it is so many times as large as all that are smaller. */
enum { BACKDROP_RATIO = 3 };

static PailEdits *edits_for_shot(PailSceneEditor *editor, const PailShotInfo *shot)
{
    const PailShotInfo *base = &pail_scene_editor_lists(editor)->shot;
    PailEdits *edits = pail_edits_new(pail_scene_editor_edits(editor));
    if (base->size > 0)
        pail_shot_state(edits->properties, base, shot);
    edits->has_camera = !pail_floats_equal(shot->world_to_camera, base->world_to_camera, 16);
    memcpy(edits->world_to_camera, shot->world_to_camera, sizeof edits->world_to_camera);
    return edits;
}

void pail_command_set_shot(PailSceneEditor *editor, const PailShotInfo *shot, const char *subject)
{
    pail_scene_editor_commit(editor, edits_for_shot(editor, shot), subject);
}

void pail_command_set_camera(PailSceneEditor *editor, const float world_to_camera[16])
{
    PailEdits *edits = pail_edits_new(pail_scene_editor_edits(editor));
    edits->has_camera = true;
    memcpy(edits->world_to_camera, world_to_camera, sizeof edits->world_to_camera);
    pail_scene_editor_commit(editor, edits, "");
}

static PailShotInfo with_own_camera(PailSceneEditor *editor)
{
    PailShotInfo now = pail_scene_editor_shot(editor), shot = pail_scene_editor_lists(editor)->shot;
    if (shot.size > 0)
        pail_shot_set_size(&shot, now.width, now.height);
    shot.x_samples = now.x_samples;
    shot.y_samples = now.y_samples;
    shot.path_samples = now.path_samples;
    shot.bounces_diffuse = now.bounces_diffuse;
    shot.denoise = now.denoise;
    return shot;
}

void pail_command_reset_camera(PailSceneEditor *editor)
{
    PailShotInfo shot = with_own_camera(editor);
    pail_command_set_shot(editor, &shot, NULL);
}

bool pail_camera_is_edited(PailSceneEditor *editor)
{
    const PailEdits *edits = pail_scene_editor_edits(editor);
    return edits->has_camera || pail_properties_find(edits->properties, PAIL_PROPERTY_SHOT, "", "fov") ||
           pail_properties_find(edits->properties, PAIL_PROPERTY_SHOT, "", "DepthOfField");
}

void pail_command_focus(PailSceneEditor *editor, double distance)
{
    PailShotInfo shot = pail_scene_editor_shot(editor);
    if (shot.size == 0 || !(distance > 0))
        return;
    pail_shot_set_f_stop(&shot, shot.f_stop > 0 ? shot.f_stop : FIRST_F_STOP);
    shot.focal_distance = pail_round_to(distance, distance);
    pail_command_set_shot(editor, &shot, NULL);
}

/* ---- Framing */

static int compare_sizes(const void *a, const void *b)
{
    double difference =
        pail_bound_diagonal(*(const PailBound *)a) - pail_bound_diagonal(*(const PailBound *)b);
    return (difference > 0) - (difference < 0);
}

/* An assembly's parts stand for it. Only the few largest can be backdrops, or a screw would dwarf nothing. */
static PailBound box_of_all(PailSceneEditor *editor)
{
    enum { MOST_BACKDROPS = 6 };
    const PailObjectList *objects = pail_scene_editor_lists(editor)->objects;
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(PailBound));
    for (int i = 0; i < pail_object_list_count(objects); i++) {
        const PailObjectInfo *object = objects->objects->pdata[i];
        PailBound box = pail_object_bound(editor, object->name);
        if ((!object->assembly || object->surface) && pail_bound_is_finite(box) &&
            !pail_object_is_hidden(editor, object->name))
            g_array_append_val(boxes, box);
    }
    g_array_sort(boxes, compare_sizes);
    PailBound all = PAIL_BOUND_EMPTY;
    for (guint i = 0; i < boxes->len; i++) {
        PailBound box = g_array_index(boxes, PailBound, i);
        PailVec3 size = pail_bound_size(box);
        double diagonal = pail_bound_diagonal(box);
        bool is_flat = MIN(size.x, MIN(size.y, size.z)) < diagonal / 20;
        if (i == 0 || i + MOST_BACKDROPS < boxes->len ||
            diagonal < (is_flat ? 1 : BACKDROP_RATIO) * BACKDROP_RATIO * pail_bound_diagonal(all))
            all = pail_bound_union(all, box);
    }
    return all;
}

void pail_command_frame(PailSceneEditor *editor, const char *object)
{
    PailBound box = object ? pail_object_bound(editor, object) : box_of_all(editor);
    PailShotInfo shot = pail_scene_editor_shot(editor);
    if (!pail_bound_is_finite(box) || pail_bound_diagonal(box) == 0)
        return;
    float *window = shot.screen_window;
    PailMatrix to_camera = pail_matrix_load(shot.world_to_camera);
    PailVec3 middle = pail_matrix_point(&to_camera, pail_bound_centre(box));
    double slope = shot.perspective ? tan(shot.field_of_view * G_PI / 360) : 1, reach = 0, distance = 0;
    for (int i = 0; i < 8; i++) {
        PailVec3 corner = pail_vec3_sub(pail_matrix_point(&to_camera, pail_bound_corner(box, i)), middle);
        double needed =
            2 * FRAME_MARGIN / slope *
            MAX(fabsf(corner.x / (window[1] - window[0])), fabsf(corner.y / (window[3] - window[2])));
        reach = MAX(reach, needed);
        distance = MAX(distance,
                       MAX(shot.perspective ? needed : middle.z + corner.z, 2 * shot.near_clip) - corner.z);
    }
    for (int i = 0; i < 4 && !shot.perspective; i++)
        window[i] *= (float)reach;
    double shift = shot.perspective ? slope * distance : 1;
    PailVec3 wanted = {(window[0] + window[1]) / 2 * shift, (window[2] + window[3]) / 2 * shift, distance};
    PailMatrix move = pail_matrix_translation(pail_vec3_sub(wanted, middle));
    pail_matrix_store(shot.world_to_camera, pail_matrix_multiply(&to_camera, &move));
    shot.focal_distance = pail_round_to(distance, distance);
    shot.far_clip = MAX(shot.far_clip, (float)(2 * distance));
    pail_command_set_shot(editor, &shot, NULL);
}

/* ---- Snapshots */

static const PailProperty *find_own(PailSceneEditor *editor, const char *name)
{
    return pail_properties_find(pail_scene_editor_edits(editor)->properties, PAIL_PROPERTY_SNAPSHOT, name,
                                NULL);
}

static const PailProperty *find_snapshot(PailSceneEditor *editor, const char *name)
{
    return find_own(editor, name) ? find_own(editor, name)
                                  : pail_properties_find(pail_scene_editor_verbatim_properties(editor),
                                                         PAIL_PROPERTY_SNAPSHOT, name, NULL);
}

GPtrArray *pail_snapshots_list(PailSceneEditor *editor)
{
    GPtrArray *names = g_ptr_array_new();
    const GArray *both[] = {pail_scene_editor_verbatim_properties(editor),
                            pail_scene_editor_edits(editor)->properties};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++)
        PAIL_FOR_EACH_PROPERTY (snapshot, both[i])
            if (snapshot->kind == PAIL_PROPERTY_SNAPSHOT &&
                snapshot == find_snapshot(editor, snapshot->subject))
                g_ptr_array_add(names, pail_unconst(snapshot->subject));
    return names;
}

bool pail_snapshot_is_own(PailSceneEditor *editor, const char *name)
{
    return find_own(editor, name) != NULL;
}

const char *pail_snapshot_rig(PailSceneEditor *editor, const char *name)
{
    return find_snapshot(editor, name) ? find_snapshot(editor, name)->text : NULL;
}

static char *current_rig(PailSceneEditor *editor)
{
    g_autoptr(PailEdits) rig = pail_edits_new(pail_scene_editor_edits(editor));
    pail_properties_remove(rig->properties, PAIL_PROPERTY_SNAPSHOT, NULL, NULL);
    return pail_edits_to_rib(rig, NULL);
}

bool pail_snapshot_is_current(PailSceneEditor *editor, const char *name)
{
    g_autofree char *rig = current_rig(editor);
    return g_strcmp0(pail_snapshot_rig(editor, name), rig) == 0;
}

static const char *free_name(PailSceneEditor *editor, const char *stem)
{
    const char *name = g_intern_string(stem);
    for (int number = 2; find_snapshot(editor, name); number++) {
        g_autofree char *numbered = g_strdup_printf("%s %d", stem, number);
        name = g_intern_string(numbered);
    }
    return name;
}

const char *pail_command_take_snapshot(PailSceneEditor *editor, const char *name)
{
    g_autofree char *rig = current_rig(editor);
    PailEdits *edits = pail_edits_new(pail_scene_editor_edits(editor));
    name = free_name(editor, name);
    pail_properties_put(edits->properties, (PailProperty){PAIL_PROPERTY_SNAPSHOT, name, "rig", .text = rig});
    pail_scene_editor_annotate(editor, edits);
    return name;
}

const char *pail_command_rename_snapshot(PailSceneEditor *editor, const char *name, const char *new_name)
{
    if (!find_own(editor, name) || !*new_name || g_str_equal(name, new_name))
        return g_intern_string(name);
    PailEdits *edits = pail_edits_new(pail_scene_editor_edits(editor));
    PailProperty *renamed =
        pail_unconst(pail_properties_find(edits->properties, PAIL_PROPERTY_SNAPSHOT, name, NULL));
    new_name = renamed->subject = free_name(editor, new_name);
    pail_scene_editor_annotate(editor, edits);
    return new_name;
}

void pail_command_restore_snapshot(PailSceneEditor *editor, const char *name)
{
    const PailProperty *snapshot = find_snapshot(editor, name);
    size_t skipped;
    if (!snapshot)
        return;
    PailEdits *edits = pail_edits_from_rib(snapshot->text, &skipped);
    PAIL_FOR_EACH_PROPERTY (kept, pail_scene_editor_edits(editor)->properties)
        if (kept->kind == PAIL_PROPERTY_SNAPSHOT)
            pail_properties_put(edits->properties, *kept);
    pail_scene_editor_commit(editor, edits, NULL);
}

void pail_command_delete_snapshot(PailSceneEditor *editor, const char *name)
{
    PailEdits *edits = pail_edits_new(pail_scene_editor_edits(editor));
    pail_properties_remove(edits->properties, PAIL_PROPERTY_SNAPSHOT, name, NULL);
    pail_scene_editor_annotate(editor, edits);
}
