/* The fuzzers' targets. A parser target runs one reader of untrusted bytes by itself, which is fast; a render
 * target drives its input on to a picture. A target aborts if the product breaks a promise. It runs no
 * programs, opens no viewer, and writes only in scratch folders. */
#pragma once

#include "harness.h"

typedef struct {
    char *tests;          /* the folder tests/ of the source */
    PailScratch *scratch; /* holds the input */
    bool cancelled;       /* the last render took long */
} FuzzBench;

FuzzBench *fuzz_bench_new(const char *tests);
void fuzz_bench_free(FuzzBench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FuzzBench, fuzz_bench_free)

/* Adds the files that match a glob, which starts at tests/, to an array of GBytes. */
void fuzz_bench_add_files(const FuzzBench *bench, GPtrArray *seeds, const char *pattern);

/* Writes a file in the scratch folder, and returns its path. */
char *fuzz_bench_save(const FuzzBench *bench, const char *name, GBytes *input);

/* The same for a point cloud, whose checksum is put right, or no changed number would get past it. */
char *fuzz_bench_save_cloud(const FuzzBench *bench, const char *name, GBytes *input);

/* Fails on a message that a terminal or the viewer could not show. Counts errors in the int at `user`. */
void fuzz_check_diagnostic(void *user, const PailDiagnostic *diagnostic);

typedef struct {
    const char *name; /* NULL at the end of a list */
    bool is_text;
    /* Adds good inputs, as GBytes, in a fixed order, and prepares whatever `run` needs. */
    void (*add_seeds)(FuzzBench *bench, GPtrArray *seeds);
    /* True if the input was taken without an error. */
    bool (*run)(FuzzBench *bench, GBytes *input);
} FuzzTarget;

extern const FuzzTarget fuzz_parser_targets[], fuzz_render_targets[];

const FuzzTarget *fuzz_target_find(const FuzzTarget *targets, const char *name);
GPtrArray *fuzz_target_seeds(const FuzzTarget *target, FuzzBench *bench);

void fuzz_stream_add_seeds(FuzzBench *bench, GPtrArray *seeds);
bool fuzz_stream_run(FuzzBench *bench, GBytes *input);

/* One change of the kind that people and exporters make, and that mostly leaves the syntax whole: an extreme
 * number, a wrong word, a line lost or repeated, or a line of `other`. */
void fuzz_mutate_text(GString *text, GBytes *other, GRand *random);
/* A changed byte, or a lost end. */
void fuzz_mutate_bytes(GString *text, GRand *random);
