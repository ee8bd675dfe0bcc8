/* What finds rays' hits on one triangle mesh. The built-in accelerators and plugins implement this.
 *
 * A plugin is the module pail-accelerator-NAME, and exports PAIL_ACCELERATOR_SYMBOL. It is built with the
 * renderer, and one of another version is not used. */
#pragma once

#include "base/pool.h"
#include "base/vector.h"

#include <stddef.h>
#include <stdint.h>

#define PAIL_ACCELERATOR_SYMBOL "pail_accelerator"

enum { PAIL_ACCELERATOR_VERSION = 3 };

/* It outlives what is built from it. Vertices move in straight lines between steps that divide the shutter
 * evenly. They are finite, and one more follows the last so that vector loads are safe. */
typedef struct {
    PailVec3 *vertices; /* step by step */
    int vertex_count, step_count;
    uint32_t (*triangles)[3];
    int triangle_count;
} PailTriangleMesh;

/* A hit lies between `near` and `far`, which count in lengths of `direction`. */
typedef struct {
    PailVec3 origin;
    float near;
    PailVec3 direction;
    float far;
    float time; /* 0 to 1 */
    int32_t triangle;
    float u, v; /* the weights of the hit triangle's second and third vertices */
} PailRay;

#define PAIL_RAY_FARTHEST 1e18f

/* The `far` of a shadow ray that has hit something. No box or triangle lies before it. */
#define PAIL_RAY_BLOCKED (-INFINITY)

typedef struct {
    uint64_t box_tests, primitive_tests;
} PailTestCounts;

typedef struct {
    int ray; /* its index in the call */
    int32_t triangle;
    float u, v, distance;
} PailCandidateHit;

/* Decides which hits count. It is asked in any order, and perhaps more than once of one hit. */
typedef struct {
    bool (*keeps)(void *user, const PailCandidateHit *hit);
    void *user;
} PailHitTest;

/* pail_pool_for(), which a plugin cannot link. */
typedef void (*PailParallelFor)(int count, PailTask task, void *user);

/* Any thread may call any function but close(). */
typedef struct {
    int version;
    bool counts_tests;
    /* What all builds share, or NULL on failure. These two may be NULL themselves. */
    void *(*open)(void);
    void (*close)(void *shared);
    /* NULL on failure. Sets `bytes` to about the memory that the result holds. */
    void *(*build)(void *shared, const PailTriangleMesh *mesh, PailParallelFor parallel_for, size_t *bytes);
    void (*free)(void *built);
    /* Sets `far`, `triangle`, `u` and `v` of each ray that hits. Without a `test`, every hit counts. */
    void (*intersect)(void *built, PailRay *rays, int count, const PailHitTest *test, PailTestCounts *counts);
    /* Sets `far` to PAIL_RAY_BLOCKED for each ray that hits. */
    void (*occlude)(void *built, PailRay *rays, int count, const PailHitTest *test, PailTestCounts *counts);
} PailAccelerator;
