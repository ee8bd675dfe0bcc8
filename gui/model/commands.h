/* What a lighter does. Each function is one change, to the light with `handle`, that can be undone. */
#pragma once

#include "model/light_editor.h"
#include "model/manipulator.h"

void pail_command_set_parameter(PailLightEditor *editor, const char *handle, const PailParameter *parameter);
void pail_command_set_pose(PailLightEditor *editor, const char *handle, const PailLightPose *pose);
void pail_command_toggle_mute(PailLightEditor *editor, const char *handle);
void pail_command_toggle_solo(PailLightEditor *editor, const char *handle);
void pail_command_set_camera(PailLightEditor *editor, const float world_to_camera[16]);
void pail_command_reset_camera(PailLightEditor *editor);

/* One of the standard shaders "sun", "spot", "bulb", "rectangle", "disc" and "dome", sized and aimed to light
 * what is in the middle of `picture`. This and the next select the new light. */
void pail_command_add_light(PailLightEditor *editor, const char *shader, const PailViewPicture *picture);
void pail_command_duplicate_light(PailLightEditor *editor, const char *handle);
void pail_command_delete_light(PailLightEditor *editor, const char *handle);

/* ---- Shadows, which a shader may trace itself, look up in a map, or leave to the renderer */

bool pail_light_has_shadows(const PailLightInfo *light);
void pail_command_set_shadows(PailLightEditor *editor, const char *handle, bool shadows);
/* Whether the light has moved away from where its shadow map was made. */
bool pail_light_map_is_stale(PailLightEditor *editor, const PailLightInfo *light);
void pail_command_trace_shadows(PailLightEditor *editor, const char *handle);
