/* What a lighter does to the shot, and to the snapshots. Each function is one change that can be undone. */
#pragma once

#include "model/scene_editor.h"

/* `shot` is a changed copy of pail_scene_editor_shot(). `subject` is as for pail_scene_editor_commit(). */
void pail_command_set_shot(PailSceneEditor *editor, const PailShotInfo *shot, const char *subject);
void pail_command_set_camera(PailSceneEditor *editor, const float world_to_camera[16]);
/* Its place and its lens. */
void pail_command_reset_camera(PailSceneEditor *editor);
bool pail_camera_is_edited(PailSceneEditor *editor);
/* A pinhole gets a lens. */
void pail_command_focus(PailSceneEditor *editor, double distance);
/* Fills the picture with that object; or with all, less floors and walls that dwarf the rest, if it is NULL.
 * The camera keeps its direction. */
void pail_command_frame(PailSceneEditor *editor, const char *object);

/* ---- Snapshots of all the other edits */

/* Their interned names, to be freed. */
GPtrArray *pail_snapshots_list(PailSceneEditor *editor);
/* Whether it can be renamed and deleted. */
bool pail_snapshot_is_own(PailSceneEditor *editor, const char *name);
/* The RIB that it holds, interned; NULL if there is no such snapshot. */
const char *pail_snapshot_rig(PailSceneEditor *editor, const char *name);
/* Whether restoring it would change nothing. */
bool pail_snapshot_is_current(PailSceneEditor *editor, const char *name);
/* These two return the name that it got, which is numbered if need be. */
const char *pail_command_take_snapshot(PailSceneEditor *editor, const char *name);
const char *pail_command_rename_snapshot(PailSceneEditor *editor, const char *name, const char *new_name);
void pail_command_restore_snapshot(PailSceneEditor *editor, const char *name);
void pail_command_delete_snapshot(PailSceneEditor *editor, const char *name);
