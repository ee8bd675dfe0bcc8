/* Helpers for the viewer's tests. They run in a folder of their own, which also holds the settings, the
 * cache and the viewer's socket, so they never meet the user's. */
#pragma once

#include <gio/gio.h>

#include "paint/export.h"

/* Call before anything asks GLib for the user's folders. */
void pail_test_enter_folder(void);
void pail_test_leave_folder(void);
/* In place of g_test_init() and g_test_run(). */
void pail_test_init(int *argc, char ***argv);
int pail_test_run(void);

/* Runs the main loop until the condition holds. The limit is for a hang, not for a slow machine. */
#define pail_test_wait_until(condition)                                                                      \
    do {                                                                                                     \
        gint64 limit = g_get_monotonic_time() + 120 * G_TIME_SPAN_SECOND;                                    \
        while (!(condition))                                                                                 \
            pail_test_iterate(limit, #condition);                                                            \
    } while (0)
void pail_test_iterate(gint64 limit, const char *awaited);

void pail_test_write(const char *name, const char *text);
/* Copies a file that the release wrote into the test's folder. */
void pail_test_copy_released(const char *name);
void pail_test_assert_same_file(const char *name, const char *other);
/* Runs `pail` with these words, and the main loop meanwhile. Returns its exit status. */
int pail_test_run_pail(const char *words);
int pail_test_run_farm(const char *words);

/* 96 by 64 pixels of 2 by 2 samples: a square "card" of `color` over the middle half of the height, and a
 * hidden sphere. `options` go before WorldBegin and `world` after the card. */
void pail_test_write_scene(const char *name, const char *options, const char *color, const char *world);
/* As `options`, makes the scene take minutes. */
#define PAIL_TEST_SLOW "Format 3000 2000 1 PixelSamples 24 24 ShadingRate 0.1"

/* 96 by 64 pixels: a glossy "ball" of radius 1 at the origin, before a small wall. Its lights are ambient
 * light 1, a spotlight "key" that gets `key_arguments` too, and a distant light 3 with an awkward name. */
void pail_test_write_lit_scene(const char *name, const char *key_arguments);
/* Waits for the lights, and for the exact picture of all edits. */
void pail_test_settle(PailDocument *document);
/* Waits for the export. The result is to be unreferenced. */
GAsyncResult *pail_test_run_export(PailDocument *document, PailExportRequest request);
/* The same; true if it wrote the file. */
bool pail_test_export(PailDocument *document, PailExportRequest request);
/* By the green channel. */
void pail_test_find_brightest(const PailViewPicture *picture, int *x, int *y);

/* The one process that renders for this one, or 0. */
pid_t pail_test_renderer(void);
/* A file of its folder in /proc, to be freed; NULL if it has ended. */
char *pail_test_read_process(pid_t process, const char *name);
bool pail_test_is_sanitized(void);

typedef struct {
    gint64 heap_bytes, resident_bytes;
    gint64 renderer_bytes; /* resident */
    int threads, descriptors;
} PailResourceUse;

/* On a lit scene; a round is an edit, a cancelled render, a whole one and an undo. */
PailResourceUse pail_test_work_rounds(PailDocument *document, int rounds);

/* On a lit scene and in one session: moves the light, the ball and the camera and changes their settings, in
 * turn and each to a value of its own. `first` counts the edits so far. */
PailResourceUse pail_test_edit_at_length(PailDocument *document, int first, int count);

/* A made-up picture, 32 by 16, in two buckets. The left one is 0.25 grey at depth 2 and took 1 ms on thread
 * 0. The right one is `right` grey at depth 4 and took 4 ms on thread 1. */
void pail_test_send_picture(const PailObserver *observer, void *user, float right);
PailViewPicture *pail_test_picture(float right);
