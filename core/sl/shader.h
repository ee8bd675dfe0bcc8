/* A compiled shader, as the rest of the renderer sees it. Immutable, so any thread may read it. */
#pragma once

#include "base/diagnostics.h"
#include "base/value.h"

typedef struct PailShader PailShader;

typedef enum {
    PAIL_SHADER_SURFACE,
    PAIL_SHADER_DISPLACEMENT,
    PAIL_SHADER_LIGHT,
    PAIL_SHADER_VOLUME,
    PAIL_SHADER_IMAGER,
} PailShaderKind;

typedef struct {
    PailValue value;   /* its name and type; with the default where that is a constant, else count 0 */
    const char *space; /* that the default names, as in `point "shader" (0, 0, 1)`, or NULL */
    bool output;
} PailShaderParameter;

typedef struct {
    const char *const *include_folders;                /* each list ends with NULL, or is NULL */
    const char *const *defines;                        /* NAME or NAME=VALUE */
    void (*file_read)(void *user, const char *path);   /* each include; may be NULL */
    void (*file_missed)(void *user, const char *path); /* where an include is not; may be NULL */
    void *user;
    PailDiagnostics *diagnostics;
} PailCompileOptions;

/* NULL after reporting an error. */
PailShader *pail_shader_compile_file(const char *path, const PailCompileOptions *options);
PailShader *pail_shader_compile_text(const char *name, const char *text, const PailCompileOptions *options);

/* One of the built-in shaders, such as "plastic" or "defaultsurface". NULL, silently, if there is none. */
PailShader *pail_shader_compile_standard(const char *name, const PailCompileOptions *options);

void pail_shader_free(PailShader *shader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailShader, pail_shader_free)

const char *pail_shader_name(const PailShader *shader);
PailShaderKind pail_shader_kind(const PailShader *shader);

/* False for a file that only has the name of a built-in shader. */
bool pail_shader_is_standard(const PailShader *shader);

/* True if the source names this built-in function, whether or not the call is reached. */
bool pail_shader_calls(const PailShader *shader, const char *built_in);

/* A volume shader that calls medium() describes a medium for light transport. Any other filters colours. */
static inline bool pail_shader_is_medium(const PailShader *shader)
{
    return pail_shader_kind(shader) == PAIL_SHADER_VOLUME && pail_shader_calls(shader, "medium");
}

/* The string literals in its source, in no order. Free only the list. */
GList *pail_shader_strings(const PailShader *shader);

/* True if the source takes a derivative itself, or calls area(), calculatenormal() or the like. */
bool pail_shader_measures_surface(const PailShader *shader);

/* The word that starts a shader of this kind. */
const char *pail_shader_kind_name(PailShaderKind kind);

const PailShaderParameter *pail_shader_parameters(const PailShader *shader, int *count);
