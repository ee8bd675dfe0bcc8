/* Checks the definitions of pail/scene.h, and turns them into a world's records. */
#pragma once

#include "scene/library.h"
#include "scene/volume_shape.h"
#include "scene/world.h"

#include <pail/scene.h>

typedef struct PailSceneBuilder PailSceneBuilder;

/* With RIB's default camera and options. */
PailWorld *pail_world_new_empty(const PailJob *job, PailDiagnostics *diagnostics,
                                const PailSearchPaths *paths);

/* For the versions of `world`. `lights` are those of its own that shine on new instances. The strings of a
 * record that is freed pass to `cached_strings`. */
PailSceneBuilder *pail_scene_builder_new(const PailWorld *world, PailShaderLibrary *shaders,
                                         PailVolumeCache *volumes, PailStringSet *cached_strings,
                                         const PailLightSet *lights);
void pail_scene_builder_free(PailSceneBuilder *builder);

/* Leaves the world as it was if it fails. */
bool pail_scene_builder_apply(PailSceneBuilder *builder, PailWorld *world, PailSceneChange *change,
                              GError **error);

/* ---- Private to the builder's files */

const PailShapeKeys *pail_shape_keys_from_def(const PailShapeDef *def, const PailVolumeSearch *volumes,
                                              PailArena *arena, GError **error);

/* `count` must be from 0 to `limit`, and `items` there unless it is 0. */
bool pail_check_array(const char *field, const void *items, int count, int limit, GError **error);
bool pail_check_finite(const char *field, const float *numbers, size_t count, GError **error);

/* Zero always passes, since it means the default. */
bool pail_check_range(const char *field, double value, double least, double most, GError **error);

/* `value` has its type, class and counts, and gets a copy of the data of `given`. */
bool pail_value_from_parameter(PailValue *value, const PailParameter *given, PailArena *arena,
                               GError **error);

/* Evenly from 0 to 1. */
const float *pail_key_times(int count, PailArena *arena);
