/* Reads a job's RIB into worlds, and hands over a frame of each as its WorldEnd arrives. */
#pragma once

#include "ri/names.h"
#include "scene/frame.h"
#include "scene/library.h"
#include "scene/search.h"
#include "volume/cache.h"

#include <stdatomic.h>

/* MakeTexture, MakeLatLongEnvironment, MakeCubeFaceEnvironment, MakeShadow or MakeBrickMap. */
typedef struct {
    enum {
        PAIL_MAKE_TEXTURE,
        PAIL_MAKE_LATLONG,
        PAIL_MAKE_CUBE,
        PAIL_MAKE_SHADOW,
        PAIL_MAKE_POINT_CLOUD
    } kind;
    const char *const *sources; /* existing files */
    int source_count;
    const char *target;
    const char *wrap[2];
    const char *filter;
    float filter_width[2];
    float field_of_view;
    const char *color_space, *alpha; /* or NULL */
    PailLocation where;
} PailMakeRequest;

/* Called on the thread that reads, in the order of the file, except those of PailFileListener. */
typedef struct {
    void (*frame)(void *user, PailFrame *frame); /* take a reference to keep it */
    void (*make)(void *user, const PailMakeRequest *request);
    void (*file_read)(void *user, const char *path);
    void (*file_named)(void *user, const char *path); /* this and the next two may be NULL */
    void (*file_missed)(void *user, const char *path);
    void (*variable_read)(void *user, const char *name);
    void *user;
    PailDiagnostics *diagnostics;
    const atomic_bool *cancelled;
    int threads;                   /* that reading may use */
    atomic_uint *shaders_compiled; /* counts them; or NULL */
} PailSceneSink;

/* What all the interpreters of a job share. */
typedef struct {
    const PailJob *job;
    PailSceneSink sink;
    PailFileListener listener; /* the sink's */
    PailFiles *files;
    PailShaderLibrary *shaders;
    PailVolumeCache *volumes;
    GHashTable *rules;
    PailNames standard_names;
    PailStore *store;
    PailStringSet *scene_strings; /* of the job's files */
    /* Those that only caches, frames and procedurals may still point to. A session opens it for every call.
     */
    PailStringSet *cached_strings;
    int product_count;                       /* of frames and textures */
    const struct PailFinalState *last_world; /* how it ended, if the job is interactive; for edits */
    GMutex lock;
    GHashTable *warned; /* warnings that come once */
    GMutex program_lock;
    GHashTable *programs; /* of RunProgram, by command */
} PailSceneReader;

/* The reader must outlive its frames: it owns the compiled shaders. */
PailSceneReader *pail_scene_reader_new(const PailJob *job, const PailSceneSink *sink);
void pail_scene_reader_free(PailSceneReader *reader);
void pail_scene_reader_run(PailSceneReader *reader);

/* Frees the strings and shaders of past edits. No frame or cache may be left that was made from those. */
void pail_scene_reader_sweep(PailSceneReader *reader);

/* The lights that were on at the end of the last world. */
const PailLightSet *pail_scene_reader_last_lights(const PailSceneReader *reader);

static inline bool pail_scene_reader_is_cancelled(const PailSceneReader *reader)
{
    return reader->sink.cancelled && atomic_load(reader->sink.cancelled);
}
