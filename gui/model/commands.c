/* Each command copies the edits, changes the copy and commits it. */
#include "model/commands.h"

#include <string.h>

#include "base/const.h"

static PailEdits *copy_edits(PailSceneEditor *editor)
{
    return pail_edits_new(pail_scene_editor_edits(editor));
}

static void put(PailEdits *edits, const char *handle, const PailParameter *parameter)
{
    pail_rig_set_parameter(edits->changes, pail_edits_touch(edits, handle, 0), parameter);
}

static void put_float(PailEdits *edits, const char *handle, const char *name, double value)
{
    put(edits, handle,
        &(PailParameter){name, PAIL_TYPE_FLOAT, 1, &(float){pail_round_to(value, fabs(value))}, NULL});
}

static void put_vector(PailEdits *edits, const char *handle, PailParameter parameter, PailVec3 vector,
                       double scale)
{
    parameter.count = 3;
    parameter.floats = (float[]){pail_round_to(vector.x, scale), pail_round_to(vector.y, scale),
                                 pail_round_to(vector.z, scale)};
    put(edits, handle, &parameter);
}

/* `light` is NULL for a new one. Of another, an end that stays where it is goes on following the scene. */
static void put_pose(PailEdits *edits, const char *handle, const PailLightInfo *light,
                     const PailLightPose *pose)
{
    PailLightPose old;
    bool is_known = light && pail_light_pose(light, &old);
    PailMatrix to_light = light ? pail_matrix_load_inverse(light->light_to_world) : PAIL_MATRIX_IDENTITY;
    PailVec3 from = pail_matrix_point(&to_light, pose->from), to = pail_matrix_point(&to_light, pose->to);
    double scale = pail_vec3_length(pose->aims ? pail_vec3_sub(from, to) : from);
    double tolerance = 1e-6 * pail_vec3_distance(pose->from, pose->to);
    if (!is_known || pail_vec3_distance(pose->from, old.from) > tolerance)
        put_vector(edits, handle, (PailParameter){.name = "from", .type = PAIL_TYPE_POINT}, from, scale);
    if (pose->aims && (!is_known || pail_vec3_distance(pose->to, old.to) > tolerance))
        put_vector(edits, handle, (PailParameter){.name = "to", .type = PAIL_TYPE_POINT}, to, scale);
}

static void put_placement(PailEdits *edits, const char *handle, PailMatrix placement)
{
    pail_matrix_store(pail_edits_touch(edits, handle, PAIL_CHANGE_PLACED)->placement, placement);
}

static void put_any_pose(PailEdits *edits, const PailLightInfo *light, const PailLightPose *pose)
{
    if (pose->placed)
        put_placement(edits, light->handle, pail_light_placement(light, pose));
    else
        put_pose(edits, light->handle, light, pose);
}

void pail_command_set_parameter(PailSceneEditor *editor, const char *handle, const PailParameter *parameter)
{
    PailEdits *edits = copy_edits(editor);
    g_autofree char *subject = g_strconcat(handle, " ", parameter->name, NULL);
    put(edits, handle, parameter);
    pail_scene_editor_commit(editor, edits, subject);
}

void pail_command_set_pose(PailSceneEditor *editor, const char *handle, const PailLightPose *pose)
{
    const PailLightInfo *light = pail_rig_find(pail_scene_editor_lights(editor), handle);
    if (!light || !isfinite(pail_vec3_length(pose->from) + pail_vec3_length(pose->to)))
        return;
    PailEdits *edits = copy_edits(editor);
    put_any_pose(edits, light, pose);
    pail_scene_editor_commit(editor, edits, handle);
}

void pail_command_toggle_mute(PailSceneEditor *editor, const char *handle)
{
    bool muted = pail_rig_find(pail_scene_editor_lights(editor), handle)->muted;
    PailEdits *edits = copy_edits(editor);
    pail_edits_touch(edits, handle, PAIL_CHANGE_MUTED)->muted = !muted;
    pail_scene_editor_commit(editor, edits, NULL);
}

void pail_command_toggle_solo(PailSceneEditor *editor, const char *handle)
{
    PailEdits *edits = copy_edits(editor);
    edits->solo = g_strcmp0(edits->solo, handle) == 0 ? NULL : g_intern_string(handle);
    pail_scene_editor_commit(editor, edits, NULL);
}

/* ---- Names and groups */

static void put_label(PailSceneEditor *editor, PailEdits *edits, PailProperty label)
{
    PailProperty original = label;
    pail_scene_lists_read(pail_scene_editor_lists(editor), &original);
    const PailProperty *verbatim = pail_properties_find(pail_scene_editor_verbatim_properties(editor),
                                                        label.kind, label.subject, label.name);
    if (verbatim ? !pail_property_equal(&label, verbatim)
                 : *label.text && !pail_property_equal(&label, &original))
        pail_properties_put(edits->properties, label);
    else
        pail_properties_remove(edits->properties, PAIL_PROPERTY_LABEL, label.subject, label.name);
}

void pail_command_rename_light(PailSceneEditor *editor, const char *handle, const char *name)
{
    PailEdits *edits = copy_edits(editor);
    put_label(editor, edits, (PailProperty){PAIL_PROPERTY_LABEL, handle, "name", .text = name});
    pail_scene_editor_annotate(editor, edits);
}

/* A group may become a layer, whose name is a word in a Display's list. */
void pail_command_group_light(PailSceneEditor *editor, const char *handle, const char *group)
{
    const PailLightInfo *light = pail_rig_find(pail_scene_editor_lights(editor), handle);
    g_autofree char *word = g_strdelimit(g_strstrip(g_strdup(group)), PAIL_NOT_IN_GROUPS, '_');
    PailEdits *edits = copy_edits(editor);
    if (pail_light_parameter(light, "lightgroup", PAIL_TYPE_STRING)) {
        put(edits, handle, &(PailParameter){"lightgroup", PAIL_TYPE_STRING, 1, NULL, &(const char *){word}});
        pail_scene_editor_commit(editor, edits, NULL);
    } else {
        put_label(editor, edits, (PailProperty){PAIL_PROPERTY_LABEL, handle, "group", .text = word});
        pail_scene_editor_annotate(editor, edits);
    }
}

GPtrArray *pail_lights_by_group(PailSceneEditor *editor)
{
    const PailRig *lights = pail_scene_editor_lights(editor);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_ptr_array_add(groups, pail_unconst(g_intern_static_string("")));
    GPtrArray *sorted = g_ptr_array_new();
    for (guint next = 0; next < groups->len; next++) {
        for (int i = 0; i < pail_rig_count(lights); i++) {
            const char *group = pail_scene_editor_group(editor, pail_rig_light(lights, i));
            if (group == groups->pdata[next])
                g_ptr_array_add(sorted, pail_rig_light(lights, i));
            else if (next == 0 && !g_ptr_array_find(groups, group, NULL))
                g_ptr_array_add(groups, pail_unconst(group));
        }
    }
    return sorted;
}

static bool is_in_group(PailSceneEditor *editor, const PailLightInfo *light, const char *group)
{
    return g_str_equal(pail_scene_editor_group(editor, light), group);
}

bool pail_group_is_muted(PailSceneEditor *editor, const char *group)
{
    const PailRig *lights = pail_scene_editor_lights(editor);
    for (int i = 0; i < pail_rig_count(lights); i++)
        if (is_in_group(editor, pail_rig_light(lights, i), group) && !pail_rig_light(lights, i)->muted)
            return false;
    return true;
}

void pail_command_toggle_group_mute(PailSceneEditor *editor, const char *group)
{
    const PailRig *lights = pail_scene_editor_lights(editor);
    PailEdits *edits = copy_edits(editor);
    bool muted = !pail_group_is_muted(editor, group);
    for (int i = 0; i < pail_rig_count(lights); i++)
        if (is_in_group(editor, pail_rig_light(lights, i), group))
            pail_edits_touch(edits, pail_rig_light(lights, i)->handle, PAIL_CHANGE_MUTED)->muted = muted;
    pail_scene_editor_commit(editor, edits, NULL);
}

static void scale_intensity(PailEdits *edits, const PailLightInfo *light, double factor)
{
    const PailParameter *intensity = pail_light_parameter(light, "intensity", PAIL_TYPE_FLOAT);
    if (intensity)
        put_float(edits, light->handle, "intensity", intensity->floats[0] * factor);
}

void pail_command_brighten_group(PailSceneEditor *editor, const char *group, double stops)
{
    const PailRig *lights = pail_scene_editor_lights(editor);
    PailEdits *edits = copy_edits(editor);
    for (int i = 0; i < pail_rig_count(lights); i++)
        if (is_in_group(editor, pail_rig_light(lights, i), group))
            scale_intensity(edits, pail_rig_light(lights, i), exp2(stops));
    pail_scene_editor_commit(editor, edits, NULL);
}

void pail_command_bring_light(PailSceneEditor *editor, const char *handle, PailVec3 place, PailVec3 subject)
{
    const PailLightInfo *light = pail_rig_find(pail_scene_editor_lights(editor), handle);
    PailLightPose pose;
    if (!light || !pail_light_pose(light, &pose) || pose.distant)
        return;
    double nearer = pail_vec3_distance(place, subject) / pail_vec3_distance(pose.from, subject);
    PailEdits *edits = copy_edits(editor);
    pose.to =
        pose.placed || pail_vec3_dot(pail_vec3_sub(pose.to, place), pail_vec3_sub(pose.to, pose.from)) <= 0
            ? subject
            : pose.to;
    pose.from = place;
    put_any_pose(edits, light, &pose);
    scale_intensity(edits, light, nearer < 1 ? nearer * nearer : 1);
    pail_scene_editor_commit(editor, edits, NULL);
}

/* ---- Domes */

bool pail_light_is_dome(const PailLightInfo *light)
{
    return g_str_equal(light->shader, "dome");
}

void pail_command_turn_dome(PailSceneEditor *editor, const char *handle, PailVec3 toward)
{
    const PailLightInfo *dome = pail_rig_find(pail_scene_editor_lights(editor), handle);
    if (!dome)
        return;
    PailVec3 top = pail_vec3_normalize(pail_vec3_load(dome->light_to_world + 8));
    PailMatrix to_world = pail_matrix_load(dome->light_to_world);
    PailMatrix turn =
        pail_matrix_rotation(pail_vec3_angle_about(pail_vec3_load(to_world.m[0]), toward, top), top);
    PailMatrix turned = pail_matrix_multiply(&to_world, &turn);
    pail_matrix_set_row(&turned, 3, pail_vec3_load(to_world.m[3]));
    PailEdits *edits = copy_edits(editor);
    put_placement(edits, handle, pail_light_placement_for(dome, &turned));
    pail_scene_editor_commit(editor, edits, handle);
}

/* With the middle of its map ahead of the camera, and not mirrored. */
static void stand_dome_up(PailEdits *edits, const char *handle, const float world_to_camera[16])
{
    PailCompass compass = pail_manipulator_compass(world_to_camera);
    PailMatrix placement = PAIL_MATRIX_IDENTITY;
    pail_matrix_set_row(&placement, 0, compass.ahead);
    pail_matrix_set_row(&placement, 1, compass.right);
    pail_matrix_set_row(&placement, 2, compass.up);
    put_placement(edits, handle, pail_matrix_round(placement));
}

/* ---- Adding and deleting */

static bool is_taken(PailSceneEditor *editor, const char *name)
{
    const PailRig *lights = pail_scene_editor_lights(editor);
    for (int i = 0; i < pail_rig_count(lights); i++)
        if (pail_rig_light(lights, i)->name == name || pail_rig_light(lights, i)->handle == name)
            return true;
    return pail_rig_find(pail_scene_editor_edits(editor)->changes, name) ||
           pail_rig_find(pail_scene_editor_lists(editor)->base, name) ||
           pail_rig_find(pail_scene_editor_lists(editor)->scene, name);
}

/* An added light's handle is its name: `stem`, numbered if need be. */
static const char *new_handle(PailSceneEditor *editor, const char *stem)
{
    const char *name = g_intern_string(stem), *space = strrchr(stem, ' ');
    /* The copy of "spot 2" is "spot 3". */
    bool is_numbered = space && g_ascii_string_to_unsigned(space + 1, 10, 2, G_MAXINT, NULL, NULL);
    int length = (int)(is_numbered ? (size_t)(space - stem) : strlen(stem));
    for (int number = 2; is_taken(editor, name); number++) {
        g_autofree char *numbered = g_strdup_printf("%.*s %d", length, stem, number);
        name = g_intern_string(numbered);
    }
    return name;
}

void pail_command_add_light(PailSceneEditor *editor, const char *shader, const PailVisiblePoints *visible)
{
    PailShotInfo shot = pail_scene_editor_shot(editor);
    PailEdits *edits = copy_edits(editor);
    const char *handle = new_handle(editor, shader);
    pail_edits_touch(edits, handle, PAIL_CHANGE_ADDED)->shader = g_intern_string(shader);
    PailMatrix to_world = pail_matrix_load_inverse(shot.world_to_camera);
    PailVec3 way = pail_vec3_normalize(pail_matrix_vector(&to_world, (PailVec3){0.7, 0.7, -1}));
    PailLightPose pose = {pail_vec3_add_scaled(visible->subject, way, 1.5 * visible->view_height),
                          visible->subject, .aims = true};
    double distance = pail_vec3_distance(pose.from, pose.to);
    double intensity = 0.4; /* at the subject */
    if (g_str_equal(shader, "spot") || g_str_equal(shader, "bulb")) {
        intensity *= distance * distance;
        put_float(edits, handle, "radius", distance / 20);
    } else if (g_str_equal(shader, "rectangle") || g_str_equal(shader, "disc")) {
        intensity *= (g_str_equal(shader, "disc") ? 4 : G_PI) * 4 * 4;
        put_float(edits, handle, "width", distance / 4);
        put_float(edits, handle, "height", distance / 4);
        put_vector(edits, handle, (PailParameter){.name = "up", .type = PAIL_TYPE_VECTOR},
                   pail_manipulator_up(shot.world_to_camera), 1);
    }
    put_float(edits, handle, "intensity", intensity);
    pose.aims = !g_str_equal(shader, "bulb");
    if (g_str_equal(shader, "dome"))
        stand_dome_up(edits, handle, shot.world_to_camera);
    else
        put_pose(edits, handle, NULL, &pose);
    pail_scene_editor_commit(editor, edits, NULL);
    pail_scene_editor_select(editor, handle);
}

void pail_command_duplicate_light(PailSceneEditor *editor, const char *handle)
{
    const PailLightInfo *light = pail_rig_find(pail_scene_editor_lights(editor), handle);
    pail_assert(light);
    PailEdits *edits = copy_edits(editor);
    handle = new_handle(editor, light->name);
    /* The matrix has been to the camera's space and back, which leaves rounding errors. */
    float placement[16];
    for (int i = 0; i < 16; i++)
        placement[i] = fabsf(light->light_to_world[i] - pail_identity[i]) > 1e-5f ? light->light_to_world[i]
                                                                                  : pail_identity[i];
    pail_edits_add_copy(edits, handle, light, placement);
    pail_scene_editor_commit(editor, edits, NULL);
    pail_scene_editor_select(editor, handle);
}

void pail_command_delete_light(PailSceneEditor *editor, const char *handle)
{
    PailEdits *edits = copy_edits(editor);
    pail_edits_remove_light(edits, handle, pail_scene_editor_lists(editor)->base);
    pail_scene_editor_commit(editor, edits, NULL);
}

/* ---- Shadows */

static bool may_name_map(const PailParameter *parameter)
{
    return parameter->type == PAIL_TYPE_STRING && parameter->count == 1 && *parameter->strings[0] &&
           !g_str_equal(parameter->name, "lightgroup") && !g_str_equal(parameter->name, "profile");
}

static bool is_named_for_shadows(const PailParameter *parameter)
{
    return g_regex_match_simple("shad|shd|^sf", parameter->name, G_REGEX_CASELESS, 0);
}

/* Whether it names a shadow map, or "raytrace" in place of one. Other strings may name a slide or a category.
 */
static bool is_shadow_source(const PailLightInfo *light, const PailParameter *parameter)
{
    if (!may_name_map(parameter))
        return false;
    if (is_named_for_shadows(parameter) || g_str_equal(parameter->strings[0], "raytrace"))
        return true;
    for (int i = 0; i < light->parameter_count; i++) {
        const PailParameter *other = &light->parameters[i];
        if (may_name_map(other) && (other < parameter || is_named_for_shadows(other)))
            return false;
    }
    return light->uses_shadow_map;
}

static bool has_shadow_source(const PailLightInfo *light)
{
    for (int i = 0; i < light->parameter_count; i++)
        if (is_shadow_source(light, &light->parameters[i]))
            return true;
    return false;
}

/* With the light's own values if `value` is NULL. */
static void put_shadow_sources(PailEdits *edits, const PailLightInfo *light, const char *value)
{
    for (int i = 0; i < light->parameter_count; i++) {
        PailParameter parameter = light->parameters[i];
        parameter.strings = value ? &value : parameter.strings;
        if (is_shadow_source(light, &light->parameters[i]))
            put(edits, light->handle, &parameter);
    }
}

bool pail_light_has_shadows(const PailLightInfo *light)
{
    const PailParameter *own = pail_light_parameter(light, "shadows", PAIL_TYPE_FLOAT);
    return light->traced_shadows || (own ? own->floats[0] != 0 : has_shadow_source(light));
}

void pail_command_set_shadows(PailSceneEditor *editor, const char *handle, bool shadows)
{
    const PailLightInfo *light = pail_rig_find(pail_scene_editor_lights(editor), handle);
    const PailLightInfo *original = pail_rig_find(pail_scene_editor_lists(editor)->scene, handle);
    PailEdits *edits = copy_edits(editor);
    bool by_renderer = false;
    if (pail_light_parameter(light, "shadows", PAIL_TYPE_FLOAT))
        put_float(edits, handle, "shadows", shadows);
    else if (!shadows)
        put_shadow_sources(edits, light, "");
    else if (original && has_shadow_source(original))
        put_shadow_sources(edits, original, NULL);
    else
        by_renderer = true;
    if (light->traced_shadows != by_renderer)
        pail_edits_touch(edits, handle, PAIL_CHANGE_SHADOWS)->traced_shadows = by_renderer;
    pail_scene_editor_commit(editor, edits, NULL);
}

/* The light of the scene that a map of `light` was made for: the same one, or the one that it is a copy of.
 */
static const PailLightInfo *find_map_owner(PailSceneEditor *editor, const PailLightInfo *light)
{
    const PailRig *scene = pail_scene_editor_lists(editor)->scene;
    for (int i = 0; i < light->parameter_count; i++) {
        const PailParameter *map = &light->parameters[i];
        if (!is_shadow_source(light, map) || g_str_equal(map->strings[0], "raytrace"))
            continue;
        const PailLightInfo *original = pail_rig_find(scene, light->handle);
        for (int j = 0; j < pail_rig_count(scene); j++) {
            const PailLightInfo *owner = original ? original : pail_rig_light(scene, j);
            if (pail_parameter_equal(map, pail_light_parameter(owner, map->name, PAIL_TYPE_STRING)))
                return owner;
        }
    }
    return NULL;
}

/* Within what a trip to the camera's space and back may change. */
static bool is_near(const float a[16], const float b[16])
{
    for (int i = 0; i < 16; i++)
        if (fabsf(a[i] - b[i]) > 1e-4f * MAX(fabsf(a[i]), 1))
            return false;
    return true;
}

bool pail_light_map_is_stale(PailSceneEditor *editor, const PailLightInfo *light)
{
    const PailLightInfo *owner = find_map_owner(editor, light);
    if (!owner || !pail_light_has_shadows(light))
        return false;
    for (int i = 0; i < light->parameter_count; i++) {
        const PailParameter *is = &light->parameters[i];
        if ((is->type == PAIL_TYPE_POINT || is->type == PAIL_TYPE_VECTOR) &&
            !pail_parameter_equal(is, pail_light_parameter(owner, is->name, is->type)))
            return true;
    }
    if (owner->handle != light->handle)
        return !is_near(light->light_to_world, owner->light_to_world);
    return !pail_floats_equal(light->placement, pail_identity, 16);
}

void pail_command_trace_shadows(PailSceneEditor *editor, const char *handle)
{
    PailEdits *edits = copy_edits(editor);
    put_shadow_sources(edits, pail_rig_find(pail_scene_editor_lights(editor), handle), "raytrace");
    pail_scene_editor_commit(editor, edits, NULL);
}
