/* Reads a scene in a folder of its own, and keeps all that comes of it. */
#pragma once

#include "ri/reader.h"

#include <string.h>

typedef struct {
    char *folder;
    PailJob job; /* may be changed before reading */
    PailDiagnostics *diagnostics;
    PailSceneReader *reader;
    GPtrArray *frames;
    PailFrame *frame;  /* the last */
    GString *messages; /* lines of "file:line: severity: cause" */
    GString *made;     /* lines of "source > target" */
    GString *files_read;
} Reading;

Reading *reading_new(void);
void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

/* Makes the folders that `name` needs. `length` is -1 for a string. */
void reading_write(const Reading *reading, const char *name, const char *bytes, gssize length);

/* Reads `rib` as scene.rib, in place of what was read before. Returns the last frame, or NULL. */
PailFrame *reading_run(Reading *reading, const char *rib);
PailFrame *reading_run_file(Reading *reading, const char *name);

/* The same, and fails on any message or if there is no frame. */
PailFrame *reading_run_clean(Reading *reading, const char *rib);

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        if (!strstr((text), (part)))                                                                         \
            g_assert_cmpstr((text), ==, (part));                                                             \
    } while (false)

#define assert_near(value, expected) g_assert_cmpfloat_with_epsilon(value, expected, 1e-4)

#define assert_point(point, expected_x, expected_y, expected_z)                                              \
    do {                                                                                                     \
        PailVec3 found = (point);                                                                            \
        assert_near(found.x, expected_x);                                                                    \
        assert_near(found.y, expected_y);                                                                    \
        assert_near(found.z, expected_z);                                                                    \
    } while (false)
