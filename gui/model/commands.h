/* What a lighter does. Each function is one change, to the light with `handle`, that can be undone. */
#pragma once

#include "model/scene_editor.h"
#include "model/visible_points.h"

void pail_command_set_parameter(PailSceneEditor *editor, const char *handle, const PailParameter *parameter);
void pail_command_set_pose(PailSceneEditor *editor, const char *handle, const PailLightPose *pose);
void pail_command_toggle_mute(PailSceneEditor *editor, const char *handle);
void pail_command_toggle_solo(PailSceneEditor *editor, const char *handle);
/* To `place`, and dimmed so that `subject` stays as bright. */
void pail_command_bring_light(PailSceneEditor *editor, const char *handle, PailVec3 place, PailVec3 subject);

/* One of the standard shaders "sun", "spot", "bulb", "rectangle", "disc" and "dome", sized and aimed to light
 * the subject from above the camera and to its right. This and the next select the new light. */
void pail_command_add_light(PailSceneEditor *editor, const char *shader, const PailVisiblePoints *visible);
void pail_command_duplicate_light(PailSceneEditor *editor, const char *handle);
void pail_command_delete_light(PailSceneEditor *editor, const char *handle);

/* ---- Names and groups */

/* An empty name gives the scene's own back. */
void pail_command_rename_light(PailSceneEditor *editor, const char *handle, const char *name);
/* These become underscores in the name of a group. */
#define PAIL_NOT_IN_GROUPS " \t\n\r\v\f,[]"
void pail_command_group_light(PailSceneEditor *editor, const char *handle, const char *group);
/* The lights that are in no group, and then each group's; to be freed. */
GPtrArray *pail_lights_by_group(PailSceneEditor *editor);
bool pail_group_is_muted(PailSceneEditor *editor, const char *group);
void pail_command_toggle_group_mute(PailSceneEditor *editor, const char *group);
void pail_command_brighten_group(PailSceneEditor *editor, const char *group, double stops);

/* ---- Domes, whose map has its top along z and its middle along x */

bool pail_light_is_dome(const PailLightInfo *light);
/* About its top, until the middle of its map lies toward that direction of the world. */
void pail_command_turn_dome(PailSceneEditor *editor, const char *handle, PailVec3 toward);

/* ---- Shadows, which a shader may trace itself, look up in a map, or leave to the renderer */

bool pail_light_has_shadows(const PailLightInfo *light);
void pail_command_set_shadows(PailSceneEditor *editor, const char *handle, bool shadows);
/* Whether the light has moved away from where its shadow map was made. */
bool pail_light_map_is_stale(PailSceneEditor *editor, const PailLightInfo *light);
void pail_command_trace_shadows(PailSceneEditor *editor, const char *handle);
