/* The requests that change the current transformation, and named coordinate systems. */
#include "base/angles.h"
#include "ri/call.h"

#include <string.h>

static bool linear_key(PailMotionKey *key, PailMatrix matrix)
{
    *key = (PailMotionKey){matrix, .kind = PAIL_KEY_LINEAR};
    return true;
}

static bool identity(PailMotionKey *key, G_GNUC_UNUSED const PailCall *call)
{
    *key = (PailMotionKey){PAIL_MATRIX_IDENTITY, .kind = PAIL_KEY_GENERAL};
    return true;
}

static bool general(PailMotionKey *key, const PailCall *call)
{
    *key = (PailMotionKey){.kind = PAIL_KEY_GENERAL};
    memcpy(key->matrix.m, call->numbers, sizeof key->matrix.m);
    return true;
}

static bool translate(PailMotionKey *key, const PailCall *call)
{
    return linear_key(key, pail_matrix_translation(pail_vec3_load(call->numbers)));
}

static bool scale(PailMotionKey *key, const PailCall *call)
{
    return linear_key(key, pail_matrix_scaling(pail_vec3_load(call->numbers)));
}

static bool rotate(PailMotionKey *key, const PailCall *call)
{
    float radians = pail_radians(call->numbers[0]);
    PailVec3 axis = pail_vec3_load(call->numbers + 1);
    *key = (PailMotionKey){pail_matrix_rotation(radians, axis), PAIL_KEY_ROTATE, radians, axis};
    return true;
}

static bool perspective(PailMotionKey *key, const PailCall *call)
{
    if (!(call->numbers[0] > 0 && call->numbers[0] < 180))
        return pail_call_error(call, "the angle must lie between 0 and 180 degrees");
    float slope = pail_tan(pail_radians(call->numbers[0]) / 2);
    return linear_key(key,
                      (PailMatrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, slope, slope}, {0, 0, -slope, 0}}});
}

/* Shifts points along the second axis, so far that the first axis turns by the angle. */
static bool skew(PailMotionKey *key, const PailCall *call)
{
    PailVec3 turning = pail_vec3_normalize(pail_vec3_load(call->numbers + 1));
    PailVec3 along = pail_vec3_normalize(pail_vec3_load(call->numbers + 4));
    float sine = pail_vec3_dot(turning, along);
    PailVec3 across = pail_vec3_sub(turning, pail_vec3_scale(along, sine));
    float before = pail_atan2(sine, pail_vec3_length(across)),
          after = before + pail_radians(call->numbers[0]);
    if (!(pail_vec3_length(across) > 1e-6f && fabsf(after) < PAIL_PI / 2))
        return pail_call_error(call, "the angle must be less than that between the two axes");
    across = pail_vec3_scale(pail_vec3_normalize(across), pail_tan(after) - pail_tan(before));
    PailMatrix matrix = PAIL_MATRIX_IDENTITY;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            matrix.m[i][j] += pail_vec3_axis(across, i) * pail_vec3_axis(along, j);
    return linear_key(key, matrix);
}

/* ---- Coordinate systems */

bool pail_state_find_space(const PailState *state, const PailNames *names, const char *name,
                           PailTransform *transform)
{
    static const char *const spaces[] = {"camera", "world",   "screen", "NDC",
                                         "raster", "current", "eye",    NULL};
    static const PailAnchor anchors[] = {PAIL_ANCHOR_CAMERA, PAIL_ANCHOR_WORLD,  PAIL_ANCHOR_SCREEN,
                                         PAIL_ANCHOR_NDC,    PAIL_ANCHOR_RASTER, PAIL_ANCHOR_CAMERA,
                                         PAIL_ANCHOR_CAMERA};
    const PailTransform *named = pail_names_find(names, PAIL_NAMES_SYSTEM, name);
    int standard = pail_word_index(spaces, name);
    /* Before WorldBegin the camera is not placed, and only its own space is known. */
    bool in_world = state->origin != &pail_camera_space;
    if (named)
        *transform = *named;
    else if (strcmp(name, "shader") == 0 && state->attributes.surface)
        *transform = state->attributes.surface->transform;
    else if (strcmp(name, "object") == 0 || strcmp(name, "shader") == 0)
        *transform = state->transform;
    else if (standard >= 0 && (in_world || anchors[standard] == PAIL_ANCHOR_CAMERA))
        *transform = (PailTransform){PAIL_MATRIX_IDENTITY, .anchor = anchors[standard]};
    else
        return false;
    return true;
}

static void coord_sys_transform(PailState *state, const PailCall *call)
{
    if (!pail_state_find_space(state, &call->dictionary->names, call->strings[0], &state->transform))
        pail_call_error(call, "there is no coordinate system \"%s\"", call->strings[0]);
}

#define TRANSFORMS (PAIL_RULE_RECORDED | PAIL_RULE_MOVES)

const PailRule pail_transform_rules[] = {
    {"Identity", "", TRANSFORMS | PAIL_RULE_ABSOLUTE, .transform = identity},
    {"Transform", "16", TRANSFORMS | PAIL_RULE_ABSOLUTE, .transform = general},
    {"ConcatTransform", "16", TRANSFORMS, .transform = general},
    {"Translate", "3", TRANSFORMS, .transform = translate},
    {"Scale", "3", TRANSFORMS, .transform = scale},
    {"Rotate", "4", TRANSFORMS, .transform = rotate},
    {"Perspective", "1", TRANSFORMS, .transform = perspective},
    {"Skew", "7", TRANSFORMS, .transform = skew},
    {"CoordSysTransform", "s", PAIL_RULE_RECORDED, .attribute = coord_sys_transform},
    {0},
};
