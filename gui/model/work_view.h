/* Pictures for working in: smaller, rougher, from above, or through a light. They are further edits, which
 * follow the user's and are never saved. */
#pragma once

#include "model/scene_editor.h"
#include "model/visible_points.h"

/* To be freed; empty if the preview is the shot. */
char *pail_work_view_to_rib(const PailWorkView *preview, const PailShotInfo *shot);
bool pail_work_view_equal(const PailWorkView *a, const PailWorkView *b);

/* Shows the camera, the subject and the lights, with the camera at the bottom, and any ceiling cut away. */
void pail_work_view_look_down(PailWorkView *preview, PailSceneEditor *editor,
                              const PailVisiblePoints *visible);
/* Through the selected light. It stays with the camera if that shines from nowhere in particular. */
void pail_work_view_look_through_light(PailWorkView *preview, PailSceneEditor *editor,
                                       const PailVisiblePoints *visible);
