/* The view through the model's first camera, or one that frames the model. */
#pragma once

#include "write/extent.h"

typedef struct {
    int width, height;
    PailVec3 eye, right, up, forward;
    bool orthographic;
    float half_width; /* of the view: at distance 1, or anywhere if orthographic */
    float near_clip, far_clip;
} ImportView;

/* The node of the camera to use, or NULL. */
const ImportNode *import_camera_find(const ImportModel *model);

/* A width of 0 becomes a size that suits the camera, which may be NULL. */
void import_choose_size(const ImportNode *camera, int size[2]);

ImportView import_view_choose(const ImportModel *model, const ImportNode *camera, const ImportSpace *space,
                              const int size[2]);
/* `closing` is the view when the shutter closes, or NULL for no blur. */
void import_write_view(GString *rib, const ImportView *view, const ImportView *closing);

/* With the matrices when the shutter opens and closes, in a motion block if they differ. */
void import_write_transform(GString *rib, const char *request, ImportAffine opening, ImportAffine closing);
