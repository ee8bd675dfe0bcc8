/* What the user has changed in a scene, and no more than that, so that it still applies after the scene
 * itself has changed. Like a rig, it does not change once it is shared. */
#pragma once

#include "model/object_list.h"

typedef enum {
    PAIL_CHANGE_ADDED = 1 << 0, /* so its shader counts, and its parameters are all that it is given */
    PAIL_CHANGE_SHADOWS = 1 << 1,
    PAIL_CHANGE_MUTED = 1 << 2,
    PAIL_CHANGE_REMOVED = 1 << 3, /* never with another */
    PAIL_CHANGE_PLACED = 1 << 4,
} PailChangeFlags;

typedef struct {
    PailRig *changes;  /* for each light that was touched, only the parameters that were */
    GByteArray *flags; /* PailChangeFlags of each */
    const char *solo;  /* the handle of the only light that shines, or NULL */
    bool has_camera;
    float world_to_camera[16];
    GArray *properties; /* PailProperty */
} PailEdits;

/* A frame's lights, shot and objects at each step from the scene to the picture. A zeroed one has no frame.
 */
typedef struct {
    PailRig *scene;    /* as it was read */
    PailRig *base;     /* with the part of the file of edits that is kept verbatim */
    PailRig *listed;   /* with the PailEdits too */
    PailShotInfo shot; /* with the verbatim part; its `size` is 0 if the renderer tells only its camera */
    PailObjectList *objects;  /* likewise */
    PailObjectList *restyled; /* a listing since PailEdits gave objects other shaders, to tell of those */
} PailSceneLists;

void pail_scene_lists_copy(PailSceneLists *lists, const PailSceneLists *from);
void pail_scene_lists_clear(PailSceneLists *lists);

typedef enum { PAIL_VIEWPOINT_CAMERA, PAIL_VIEWPOINT_LIGHT, PAIL_VIEWPOINT_TOP } PailViewpointKind;

/* How the window's picture differs from the shot. None of it is saved. */
typedef struct {
    int size_halvings, quality_steps;
    PailViewpointKind viewpoint;
    /* Of another than the camera's: */
    float world_to_camera[16];
    float field_of_view; /* 0 for an orthographic view */
    float half_height;   /* of that */
    float near_clip;
} PailWorkView;

static inline bool pail_work_view_is_shot(const PailWorkView *preview)
{
    return preview->size_halvings == 0 && preview->quality_steps == 0 &&
           preview->viewpoint == PAIL_VIEWPOINT_CAMERA;
}

/* All that sets a picture apart from its scene. */
typedef struct {
    const char *name;     /* of the file of edits, for messages */
    const char *verbatim; /* the part of that file which comes before `edits`; may be empty */
    PailEdits *edits;
    PailWorkView preview;
} PailRelightRequest;

/* A copy of `edits`, or of none if that is NULL. */
PailEdits *pail_edits_new(const PailEdits *edits);
void pail_edits_unref(PailEdits *edits);
PAIL_DEFINE_SHARED(PailEdits, pail_edits)

/* The shot as `edits` leave it. */
PailShotInfo pail_edits_shot(const PailEdits *edits, const PailShotInfo *base);

bool pail_edits_are_empty(const PailEdits *edits);
/* The change to a light, made if need be, with `flags` raised. Valid until another is made. */
PailLightInfo *pail_edits_touch(PailEdits *edits, const char *handle, PailChangeFlags flags);
/* 0 for a light that was not touched. */
PailChangeFlags pail_edits_flags(const PailEdits *edits, const char *handle);
/* Adds a light with the shader, parameters and shadows of `model`. */
void pail_edits_add_copy(PailEdits *edits, const char *handle, const PailLightInfo *model,
                         const float placement[16]);
/* Drops the change to a light, if there is one. */
void pail_edits_forget_light(PailEdits *edits, const char *handle);
/* A light that only these edits added to `base` leaves no trace. */
void pail_edits_remove_light(PailEdits *edits, const char *handle, const PailRig *base);

/* The lights of `base` as changed, and then the added ones. Solo is not applied. `listed` may be NULL, or
 * give the shaders' defaults for the added lights. */
PailRig *pail_edits_apply(const PailEdits *edits, const PailRig *base, const PailRig *listed);

/* Gives `property` the value that it has without the PailEdits. False if that is not known. */
bool pail_scene_lists_read(const PailSceneLists *lists, PailProperty *property);

/* A three-way merge, parameter by parameter: `theirs`, with whatever `ours` changed since `ancestor`. `lists`
 * is what `ours` and `ancestor` were made over. */
PailEdits *pail_edits_merge(const PailEdits *ancestor, const PailEdits *ours, const PailEdits *theirs,
                            const PailSceneLists *lists);
