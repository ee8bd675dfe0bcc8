/* Finds the shaders that a job names, and compiles each once. Any thread may ask. */
#pragma once

#include "scene/attributes.h"
#include "scene/files.h"
#include "scene/store.h"

#include <stdatomic.h>

typedef struct PailShaderLibrary PailShaderLibrary;

/* `compiled` counts the shaders, and may be NULL. */
PailShaderLibrary *pail_shader_library_new(const PailFileListener *listener, atomic_uint *compiled);
void pail_shader_library_free(PailShaderLibrary *library);

/* `name` is interned. NULL after an error, which is given once. The store `user` holds the result. */
const PailShader *pail_shader_library_find(PailShaderLibrary *library, const PailSearchPaths *paths,
                                           const char *name, PailLocation where, PailStore *user);

/* Frees the shaders that no store holds. No other thread may be asking. */
void pail_shader_library_sweep(PailShaderLibrary *library);
/* How many files it has compiled and still has. */
int pail_shader_library_size(PailShaderLibrary *library);

/* The surface of primitives that have none. */
const PailShaderInstance *pail_shader_library_default(PailShaderLibrary *library);

/* And of those that have a medium instead. */
const PailShaderInstance *pail_shader_library_boundary(PailShaderLibrary *library);

/* `name` is interned. NULL if there is none. */
const PailValue *pail_shader_find_parameter(const PailShader *shader, const char *name);
