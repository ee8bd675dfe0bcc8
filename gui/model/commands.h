/* What a lighter does. Each function is one change, to the light with `handle`, that can be undone. */
#pragma once

#include "model/editor.h"
#include "model/manipulator.h"

void pail_command_set_parameter(PailEditor *editor, const char *handle, const PailParameter *parameter);
void pail_command_set_pose(PailEditor *editor, const char *handle, const PailLightPose *pose);
void pail_command_toggle_mute(PailEditor *editor, const char *handle);
void pail_command_toggle_solo(PailEditor *editor, const char *handle);
void pail_command_set_camera(PailEditor *editor, const float world_to_camera[16]);
void pail_command_reset_camera(PailEditor *editor);

/* One of the standard shaders "sun", "spot", "bulb", "rectangle" and "dome", sized and aimed to light what is
 * in the middle of `picture`. This and the next select the new light. */
void pail_command_add_light(PailEditor *editor, const char *shader, const PailPicture *picture);
void pail_command_duplicate_light(PailEditor *editor, const char *handle);
void pail_command_delete_light(PailEditor *editor, const char *handle);

/* ---- Shadows, which a shader may trace itself, look up in a map, or leave to the renderer */

bool pail_light_has_shadows(const PailLightInfo *light);
void pail_command_set_shadows(PailEditor *editor, const char *handle, bool shadows);
/* Whether the light has moved away from where its shadow map was made. */
bool pail_light_map_is_stale(PailEditor *editor, const PailLightInfo *light);
void pail_command_trace_shadows(PailEditor *editor, const char *handle);
