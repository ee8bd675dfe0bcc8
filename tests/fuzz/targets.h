/* The parsers of untrusted bytes, each driven as far as a user's input goes. A target aborts if the product
 * breaks a promise; it runs no programs, opens no viewer, and writes only in scratch folders. */
#pragma once

#include "harness.h"

typedef struct {
    PailHost *host;
    char *tests;          /* the folder tests/ of the source */
    PailScratch *scratch; /* holds the input */
    bool cancelled;       /* the last render took long */
} FuzzBench;

/* Loads the plugins, so that libFuzzer knows of their code from the start. */
FuzzBench *fuzz_bench_new(const char *tests);
void fuzz_bench_free(FuzzBench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FuzzBench, fuzz_bench_free)

typedef struct {
    const char *name;
    bool is_text;
    /* Adds good inputs, as GBytes, in a fixed order. */
    void (*add_seeds)(FuzzBench *bench, GPtrArray *seeds);
    /* True if the input was taken without an error. */
    bool (*run)(FuzzBench *bench, GBytes *input);
} FuzzTarget;

extern const FuzzTarget fuzz_rib, fuzz_rsl, fuzz_light2d, fuzz_stream, fuzz_texture, fuzz_cloud;
extern const FuzzTarget *const fuzz_targets[]; /* ends with NULL */

GPtrArray *fuzz_target_seeds(const FuzzTarget *target, FuzzBench *bench);

/* Renders a tiny picture of `file`, and cancels it if it takes long. False after an error. */
bool fuzz_render(FuzzBench *bench, const char *file, const PailObserver *observer, void *user);

/* One change of the kind that people and exporters make, and that mostly leaves the syntax whole: an extreme
 * number, a wrong word, a line lost or repeated, or a line of `other`. */
void fuzz_mutate_text(GString *text, GBytes *other, GRand *random);
/* A changed byte, or a lost end. */
void fuzz_mutate_bytes(GString *text, GRand *random);
