/* The render thread's part in relighting. The session always shows the scene, then the file of edits, then
 * the user's own, so no state builds up that a saved file would lack. */
#pragma once

#include "model/edits.h"

#include <pail/host.h>

typedef struct {
    const char *name; /* of the file, for messages */
    const char *text; /* of the file; empty if there is none */
    PailEdits *edits;
} PailRelightRequest;

/* A zeroed one has no frame. */
typedef struct {
    PailRig *scene;  /* as it was read */
    PailRig *base;   /* with the file of edits */
    PailRig *listed; /* with the user's too */
    float scene_camera[16];
} PailLightLists;

void pail_light_lists_copy(PailLightLists *lists, const PailLightLists *from);
void pail_light_lists_clear(PailLightLists *lists);

typedef struct {
    PailLightLists lists;
    char *base_text; /* that gave `lists.base` */
} PailRelighter;

/* After a run that left a frame with this camera. */
void pail_relighter_start(PailRelighter *relighter, PailRender *render, const float world_to_camera[16]);
void pail_relighter_clear(PailRelighter *relighter);
/* Delivers no picture. */
void pail_relighter_apply(PailRelighter *relighter, PailRender *render, const PailRelightRequest *request);

bool pail_relight_request_is_empty(const PailRelightRequest *request);
