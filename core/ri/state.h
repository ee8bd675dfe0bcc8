/* The graphics state, as requests leave it. Whatever it points to is immutable, so that a block saves it with
 * a plain copy. */
#pragma once

#include "ri/names.h"
#include "scene/search.h"
#include "scene/world.h"

typedef struct {
    int loop_count;
    const int *curve_counts;
    const PailTrimCurve *curves;
} PailTrim;

/* What AttributeBegin saves. */
typedef struct {
    PailAttributes attributes;
    const PailMaterial *kept; /* a copy of those that instances share, or NULL after a change */
    PailHandle material;      /* of that copy, or 0 until the world has it */
    unsigned revision;        /* counts the changes */
    const PailAssembly *assembly;
    /* The world's count of instances when the name was given; -1 once it has served an assembly. A name that
     * is given for an archive or an object is their assembly's, but one that lingers from other geometry is
     * not. */
    int named_at;
    PailTransform transform;
    const PailTransform *origin; /* what Identity sets */
    PailOrientation orientation;
    bool light_shadows;
    bool trim_outside;
    const PailTrim *trim;
    const PailBasis *bases[2];
    const PailTransform *displacement_space; /* where the scene gives the bound's as a matrix; or NULL */
    const PailDetail *detail;                /* or NULL */
} PailState;

/* A Display, DisplayChannel or Quantize request. They are lists, newest first. */
typedef struct PailOutputRequest {
    const struct PailOutputRequest *earlier;
    const char *name, *type, *mode;
    PailValues parameters;
    PailQuantize quantize;
    PailLocation where;
} PailOutputRequest;

/* What FrameBegin saves. */
typedef struct {
    int frame_number;
    PailOptions options;
    PailCameraSettings camera;
    bool has_projection;
    float relative_detail;
    float trace_bias; /* for the surfaces that give none; negative for automatic */
    int color_samples;
    const float *samples_to_rgb; /* or NULL */
    const PailOutputRequest *displays, *channels, *quantizers;
} PailSettings;

/* The graphics state at the end of a world or a procedural, from which its procedurals and edits go on. */
typedef struct PailFinalState {
    PailStore *store; /* holds it */
    PailSettings settings;
    PailState state;
    PailNames names;
    int *overflowed; /* set, atomically, once procedurals have nested too deeply */
} PailFinalState;

PailState pail_state_default(void);
PailSettings pail_settings_default(PailFiles *files);

/* The attributes, to be changed. */
static inline PailAttributes *pail_state_change(PailState *state)
{
    state->kept = NULL;
    state->material = 0;
    state->revision++;
    return &state->attributes;
}

/* A standard or named coordinate system. False if there is none. */
bool pail_state_find_space(const PailState *state, const PailNames *names, const char *name,
                           PailTransform *transform);
