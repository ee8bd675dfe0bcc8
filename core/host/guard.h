/* The one rule for what an output may replace. Every program and every display asks here.
 *
 * 1. Nothing that the job reads is written, unless the job wrote it first.
 * 2. A name that a scene gives replaces only a picture. Outside the scene's folder and the working folder,
 *    it replaces only a picture that Pail wrote.
 * 3. A converted model replaces only one that nobody has edited.
 *
 * --overwrite lifts the last two. Links are followed first, and an empty file is as good as none.
 * Any thread may call a guard's functions. */
#pragma once

#include "base/diagnostics.h"
#include "host/output_file.h"

typedef struct PailGuard PailGuard;

typedef enum {
    PAIL_TARGET_PICTURE,
    PAIL_TARGET_MAP, /* a made texture, or depths */
    PAIL_TARGET_STATISTICS,
    PAIL_TARGET_CONVERTED_MODEL,
} PailTargetKind;

typedef struct {
    const char *name;
    PailTargetKind kind;
    bool from_scene;    /* and not from the user */
    const char *format; /* or NULL: a file with this extension counts as a picture */
    PailLocation where;
} PailTarget;

/* For `display` when it goes to the file `name` through a driver of `type`. It borrows their strings. */
PailTarget pail_target_of_display(const char *name, const char *type, const PailDisplay *display,
                                  const char *const *channel_names);

/* A user who gives such a name for an output has forgotten an argument. */
static inline bool pail_is_name_of_scene(const char *name)
{
    return g_str_has_suffix(name, ".rib") || g_str_has_suffix(name, ".rib.gz") ||
           g_str_has_suffix(name, ".sl") || g_str_has_suffix(name, ".light2d");
}

/* `job` gives the folders, and may be NULL. */
PailGuard *pail_guard_new(const PailJob *job, bool overwrite);
void pail_guard_free(PailGuard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailGuard, pail_guard_free)

/* The job reads `path`; or it names it where a render may come to read it. */
void pail_guard_note_read(PailGuard *guard, const char *path);
void pail_guard_note_named(PailGuard *guard, const char *path);

/* The error gives the cause and the remedy, but not the name. */
bool pail_guard_allows(PailGuard *guard, const PailTarget *target, GError **error);
/* For an output that does not pass through pail_guard_keep(). */
void pail_guard_note_written(PailGuard *guard, const char *path);
bool pail_guard_has_written(PailGuard *guard, const char *path);

/* ---- Finished outputs
 *
 * A scene is read as it is rendered, so a source may show only after an output of its name is whole. An
 * output that would replace another program's picture therefore waits until the job is over, and is dropped
 * with an error if the job names that picture meanwhile. */

/* Takes `file`, and asks again. Faults, now or later, go to `diagnostics`. With `provisional`, edits may
 * still render the picture again, so it waits whatever it replaces. */
void pail_guard_keep(PailGuard *guard, const PailTarget *target, PailOutputFile *file, bool provisional,
                     PailDiagnostics *diagnostics);

typedef enum {
    PAIL_GUARD_NEXT_FRAME, /* the provisional pictures are final after all */
    PAIL_GUARD_EDITS,      /* the scene has ended, so they are no passes */
    PAIL_GUARD_END,        /* nothing waits any longer */
} PailGuardEvent;

void pail_guard_advance(PailGuard *guard, PailGuardEvent event);

/* Outputs are numbered from 0 as they come to pail_guard_keep(). This is the number of the next. */
int pail_guard_output_count(PailGuard *guard);

typedef enum { PAIL_OUTPUTS_WRITTEN, PAIL_OUTPUTS_WAITING, PAIL_OUTPUTS_LOST } PailOutputsState;

/* The worst state among the outputs from `first` to before `end`. One that a later version has replaced
 * counts as written. */
PailOutputsState pail_guard_outputs_state(PailGuard *guard, int first, int end);
