/* The lights of a frame, as a renderer lists them. A rig does not change once it is shared, so any thread
 * that holds a reference may read it. Its strings are interned, and keep the scene's bytes. */
#pragma once

#include "base/assert.h"
#include "model/copy.h"
#include "model/shared.h"

typedef struct {
    GArray *lights; /* PailLightInfo */
    PailMemoryPool pool;
} PailRig;

PailRig *pail_rig_new(const PailLightInfo *lights, int count);
void pail_rig_unref(PailRig *rig);
PAIL_DEFINE_SHARED(PailRig, pail_rig)

/* A NULL rig has no lights. */
static inline int pail_rig_count(const PailRig *rig)
{
    return rig ? (int)rig->lights->len : 0;
}

static inline PailLightInfo *pail_rig_light(const PailRig *rig, int index)
{
    pail_assert(index >= 0 && index < pail_rig_count(rig));
    return &g_array_index(rig->lights, PailLightInfo, index);
}

/* NULL if there is none. */
PailLightInfo *pail_rig_find(const PailRig *rig, const char *handle);

/* ---- Building */

/* Appends a copy, which is valid until the next is added. */
PailLightInfo *pail_rig_add(PailRig *rig, const PailLightInfo *light);
/* Gives one of the rig's lights a copy of `parameter`, in place of any of that name. */
void pail_rig_set_parameter(PailRig *rig, PailLightInfo *light, const PailParameter *parameter);

/* ---- Single lights */

/* NULL if there is none of that name and type. */
const PailParameter *pail_light_parameter(const PailLightInfo *light, const char *name, PailType type);
/* With its strings interned. */
PailParameter pail_parameter_copy(PailMemoryPool *pool, const PailParameter *parameter);
bool pail_parameter_equal(const PailParameter *a, const PailParameter *b);
bool pail_floats_equal(const float *a, const float *b, int count);

extern const float pail_identity[16];
