/* Lobes and views for the tests of the BSDF. The surface lies in the plane z = 0, and faces up. */
#pragma once

#include "transport/bsdf.h"

#define KERNELS PAIL_KERNEL_CHOOSE(pail_bsdf_kernels)
#define ALL_LANES pail_wide_int(-1)

static const float roughnesses[] = {0, 0.02f, 0.07f, 0.15f, 0.3f, 0.5f, 0.7f, 0.9f, 1};
static const PailWide cosines = {1, 0.9f, 0.74f, 0.55f, 0.35f, 0.2f, 0.08f, 0.02f};

enum { MOST_LOBES = PAIL_LOBE_KINDS + 2 };

/* A set that can be copied. */
typedef struct {
    PailLobe lobes[MOST_LOBES];
    int count;
} Lobes;

/* For the views. main() makes it. */
extern PailArena *arena;

void prepare(const PailBsdfKernels *kernels, PailBsdf *bsdf, const Lobes *set, const PailBsdfView *view);
PailWide3 triple(float x, float y, float z);
PailLobe lobe_of(PailLobeKind kind, float roughness);
Lobes set_of(PailLobeKind kind, float roughness);
PailWide3 direction_at(PailWide cosine, float azimuth);
PailBsdfView view_at(PailWide cosine, float azimuth);
PailWide3 sum_kinds(const PailWide3 *kinds);
PailWide random_wide(double low, double high);
PailWide3 random_triple(double low, double high);
void assert_near(PailWide found, PailWide expected, float tolerance, const char *what);
/* What an even white light gives, by sampling on a lattice. */
PailWide3 furnace(const PailBsdf *bsdf);
