/* What a lighter does to objects, each by its name. */
#pragma once

#include "model/scene_editor.h"
#include "model/space.h"

/* One change that can be undone. A value that the object has anyway leaves no edit. */
void pail_command_set_property(PailSceneEditor *editor, PailProperty property);

bool pail_object_is_hidden(PailSceneEditor *editor, const char *name);
void pail_command_toggle_hidden(PailSceneEditor *editor, const char *name);

/* An object turns about the scene's up axis, and both that and its scale leave its foot where it is. */
typedef struct {
    PailVec3 offset;
    double turn; /* radians */
    double scale;
} PailObjectPose;

PailObjectPose pail_object_pose(PailSceneEditor *editor, const char *name);
void pail_command_set_object_pose(PailSceneEditor *editor, const char *name, PailObjectPose pose);
/* `pose`, with the object gone so far through the world, however its assemblies are placed. */
PailObjectPose pail_object_translate(PailSceneEditor *editor, const char *name, PailObjectPose pose,
                                     PailVec3 way);

/* Of its bound, as it and its assemblies are now placed. False if it has none. */
bool pail_object_corners(PailSceneEditor *editor, const char *name, PailVec3 corners[8]);
PailBound pail_object_bound(PailSceneEditor *editor, const char *name);
