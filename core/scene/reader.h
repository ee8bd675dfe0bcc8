/* Reads a job's RIB and hands over each frame as its WorldEnd arrives. */
#pragma once

#include "scene/frame.h"

#include <stdatomic.h>

typedef struct PailSceneReader PailSceneReader;

/* MakeTexture, MakeLatLongEnvironment, MakeCubeFaceEnvironment, MakeShadow or MakeBump. */
typedef struct {
    enum { PAIL_MAKE_TEXTURE, PAIL_MAKE_LATLONG, PAIL_MAKE_CUBE, PAIL_MAKE_SHADOW } kind;
    const char *sources[6]; /* existing files */
    const char *target;
    const char *wrap[2];
    const char *filter;
    float filter_width[2];
    float field_of_view;
    const char *color_space, *alpha; /* or NULL */
    PailLocation where;
} PailMakeRequest;

/* Called on the thread that reads, in the order of the file, except `file_read` and `file_named`. */
typedef struct {
    void (*frame)(void *user, PailFrame *frame); /* take a reference to keep it */
    void (*make)(void *user, const PailMakeRequest *request);
    void (*file_read)(void *user, const char *path);
    void (*file_named)(void *user, const char *path); /* or NULL */
    void *user;
    PailDiagnostics *diagnostics;
    const atomic_bool *cancelled;
    int threads;                   /* that reading may use */
    atomic_uint *shaders_compiled; /* counts them; or NULL */
} PailSceneSink;

/* The reader must outlive its frames: it owns the compiled shaders. */
PailSceneReader *pail_scene_reader_new(const PailJob *job, const PailSceneSink *sink);
void pail_scene_reader_free(PailSceneReader *reader);
void pail_scene_reader_run(PailSceneReader *reader);

/* What a procedural primitive stands for. */
typedef struct {
    const PailPrimitive *const *primitives;
    int primitive_count;
    size_t bytes;
} PailExpansion;

/* From any thread, and again after an expansion was freed, with the same result. `detail` is the area of
 * the bound in pixels. Never NULL: a fault is a diagnostic. */
PailExpansion *pail_procedural_expand(const PailFrame *frame, const PailPrimitive *primitive, float detail);
void pail_expansion_free(PailExpansion *expansion);

typedef struct {
    enum {
        PAIL_EDIT_LIGHTS,   /* the primitives are the same ones, and each light keeps its index */
        PAIL_EDIT_SURFACES, /* the edited primitives are copies with other attributes; the rest are the same
                             */
        PAIL_EDIT_CAMERA,   /* the scene was read again, and nothing is shared */
    } kind;
    PailFrame *frame;  /* take a reference to keep it */
    const int *lights; /* the indices of those that were replaced, added, muted or unmuted */
    int light_count;
    PailLocation where;
} PailEdit;

typedef void (*PailEditListener)(void *user, const PailEdit *edit);

/* Applies each EditBegin block in `text`, from the file `name`, to the frame that the one before gave, and
 * starts with `frame`, which may itself be edited. A light that no block replaces keeps its `arguments`.
 * Cancelling drops only the moves of the camera. */
void pail_frame_edit(PailFrame *frame, const char *name, const char *text, PailEditListener listener,
                     void *user);

/* `original` with all the blocks in `text`, as a new reference. It shares what is the same with `shown`, an
 * earlier result or `original` itself: its `primitives`, if only lights differ. */
PailFrame *pail_frame_revise(PailFrame *original, const PailFrame *shown, const char *name, const char *text);

/* Whether both stem from one reading of the scene, and so differ in no more than lights and surfaces. */
bool pail_frame_same_reading(const PailFrame *a, const PailFrame *b);

/* How an edit has moved a light within the space where it was declared. */
PailMatrix pail_frame_light_placement(const PailFrame *frame, int index);
