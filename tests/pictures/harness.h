/* Helpers for tests of whole renders. What cannot be done fails the test, so nothing here returns an error.
 */
#pragma once

#include <pail/host.h>
#include <string.h>

/* ---- Scratch folders */

/* The path of a new empty folder, which goes away with all that is in it. */
typedef char PailScratch;
PailScratch *pail_scratch_new(void);
void pail_scratch_free(PailScratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailScratch, pail_scratch_free)

void pail_scratch_write(const PailScratch *scratch, const char *name, const char *text);
/* So that a later look cannot find what an earlier run left. The file must exist. */
void pail_scratch_remove(const PailScratch *scratch, const char *name);
/* NULL if there is no such file. */
GBytes *pail_scratch_read(const PailScratch *scratch, const char *name);
/* The sorted names of its files, hidden ones too, with spaces between. */
char *pail_scratch_list(const PailScratch *scratch);
/* Copies in the contents of a folder, named from tests/. */
void pail_scratch_copy_in(const PailScratch *scratch, const char *folder);

/* ---- Pictures */

typedef struct {
    PailRect rect; /* within the uncropped image */
    int channel_count;
    float *pixels; /* interleaved; from a file, the stored values, such as 0 to 255 */

    /* Only from a render: */
    char **channel_names;
    bool fine;           /* no error was reported */
    GString *messages;   /* lines of "file:line: severity: cause", and what shaders printed */
    char *statistics;    /* JSON */
    PailScratch *folder; /* with what the scene wrote */
} PailPicture;

void pail_picture_free(PailPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailPicture, pail_picture_free)

/* The channels of the pixel at (x, y) of the uncropped image. */
const float *pail_picture_at(const PailPicture *picture, int x, int y);
double pail_picture_mean(const PailPicture *picture, int channel);

/* A TIFF in strips, or a PNG. */
PailPicture *pail_picture_read(const char *folder, const char *name);

typedef struct {
    double mean; /* difference after a Gaussian blur of one pixel, which forgives sampling noise */
    double far;  /* the share of pixels in which a channel then differs by more than 16 */
    double rms;  /* with no blur */
} PailDifference;

/* For pictures of one size, in their own units. */
PailDifference pail_picture_difference(const PailPicture *picture, const PailPicture *reference);

/* Fails unless `part` lies within `whole` and has its bits there. `what` names the case. */
void pail_assert_same_bits(const PailPicture *whole, const PailPicture *part, const char *what);

/* ---- Rendering through libpail
 *
 * `settings` may be NULL, or for example &(PailJob){.threads = 1, .bucket_size = 8}. The result holds the
 * float pixels of the last colour frame, or NULL for them if there was none. */

/* A relative `path` starts at tests/. Names in the scene start at its folder. */
PailPicture *pail_picture_render_file(const char *path, const PailJob *settings);
/* Names in the scene start at `settings->directory`; put shaders in a scratch folder and give that. */
PailPicture *pail_picture_render_text(const char *rib, const PailJob *settings);
/* The same, and then applies `edits`. */
PailPicture *pail_picture_render_edited(const char *rib, const char *edits, const PailJob *settings);

/* A render that a test drives itself. `picture` follows what it delivers, but for statistics. */
typedef struct {
    PailPicture *picture;
    PailHost *host;
    PailRender *render;
    GMutex lock;
    bool keeps_frame;
    bool skips_frames; /* the test sets it, to have a scene read but not rendered */
} PailTestSession;

/* Nothing is read yet. With no files, `settings` has standard input. */
PailTestSession *pail_test_session_new(const PailJob *settings);
void pail_test_session_free(PailTestSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailTestSession, pail_test_session_free)

/* A counter of the last edit, such as "rays.shapes_built". */
double pail_test_session_counter(const PailTestSession *session, const char *name);

/* A number in the statistics, by a JSONPath such as "$.frames[0].rays.count". */
double pail_statistics_number(const char *json, const char *path);

/* Fail unless the bits are the same for several thread counts, bucket sizes and orders, a crop, a small
 * memory budget and the baseline kernels. They also fail for an empty picture, and return the one that the
 * others were compared with. */
PailPicture *pail_assert_file_is_stable(const char *path, const PailJob *settings);
PailPicture *pail_assert_text_is_stable(const char *rib, const PailJob *settings);

/* ---- Optional parts, by their paths in the build folder */

#define PAIL_PART_EXR "display-drivers/d_exr.so"
#define PAIL_PART_HYDRA "plugins/usd/hdPail.so"
#define PAIL_PART_IMAGES "plugins/images/pail-images.so"
#define PAIL_PART_IMPORTER "plugins/import/pail-import"
#define PAIL_PART_OCIO "plugins/ocio/pail-ocio.so"
#define PAIL_PART_OIDN "plugins/oidn/pail-denoiser-oidn.so"
#define PAIL_PART_SUBDIV "plugins/subdiv/pail-subdiv.so"
#define PAIL_PART_USD "plugins/usd/pail-import-usd"
#define PAIL_PART_VDB "plugins/vdb/pail-vdb"

bool pail_part_is_built(const char *part);
/* Marks the running test as skipped, and returns true, unless the part is built. */
bool pail_skip_without(const char *part);
/* Adds a test that is reported as skipped where the part is not built. */
void pail_add_test_needing(const char *part, const char *path, GTestFunc test);

/* ---- Programs */

typedef struct PailOutcome {
    int status; /* 128 + N after signal N */
    char *output, *errors;
} PailOutcome;

void pail_outcome_free(PailOutcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailOutcome, pail_outcome_free)

/* The path of one of Pail's programs, to be freed. */
char *pail_tool_path(const char *name);

/* Runs a command in `folder`. Its first word is one of Pail's programs, or an absolute path. Words before
 * that of the form NAME=value set the environment. A crash fails the test. */
PailOutcome *pail_run_words(const char *folder, const char *const *words);
#define pail_run(folder, ...) pail_run_words((folder), (const char *const[]){__VA_ARGS__, NULL})

#define pail_assert_contains(text, part)                                                                     \
    do {                                                                                                     \
        if (!strstr((text), (part)))                                                                         \
            g_assert_cmpstr((text), ==, (part));                                                             \
    } while (false)
