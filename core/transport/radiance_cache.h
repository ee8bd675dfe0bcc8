/* What surfaces send back along rough rays, averaged over cells, so that a path can end at its second hit.
 *
 * A cell is a patch of one surface, as rays of one octant and about one length find it. Its size is a fixed
 * share of that length, so it blurs light by a fixed angle. Short rays, which make contact shadows, ask for
 * small cells; those get too few samples to be trusted, and the paths go on.
 *
 * A wall may stand within a cell. So eight probes go out along the surface, and the cell holds only what lies
 * inside their tips:
 *
 *         . ---- .  |
 *       /   \ | /  \|
 *      . ---- + ----|    the far side of the wall gets a cell of its own
 *       \   / | \  /|
 *         ' ---- '  |
 *
 * One thread fills it, in a fixed order. After that any may read it. All is in the rays' space, but the
 * cells' lattice stands still in the world. */
#pragma once

#include "scene/frame.h"
#include "trace/tracer.h"

typedef struct PailRadianceCache PailRadianceCache;

/* With a `group_count` above 0 it keeps each light group's part too. */
PailRadianceCache *pail_radiance_cache_new(const PailCamera *camera, int group_count);
void pail_radiance_cache_free(PailRadianceCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailRadianceCache, pail_radiance_cache_free)

/* Paths that have bounced more often are not cached. */
enum { PAIL_MOST_CACHED_BOUNCES = 3 };

/* A ray that has hit something. */
typedef struct {
    PailVec3 position, direction;
    float length;
    int bounces; /* the path's so far, which decide how many are left to it */
} PailCacheQuery;

/* Writes each query's cell, or -1 where none is to be trusted. */
void pail_radiance_cache_find(const PailRadianceCache *cache, const PailCacheQuery *queries, int count,
                              int *cells);

PailVec3 pail_radiance_cache_radiance(const PailRadianceCache *cache, int cell);

/* Its parts, or NULL if they are not kept. */
const PailVec3 *pail_radiance_cache_groups(const PailRadianceCache *cache, int cell);

/* ---- Filling: plant(), probe() and add() for each round of paths, and then finish() */

/* A hit of a path that went on, and the light that it found from there. */
typedef struct {
    PailCacheQuery query;
    PailVec3 normal;        /* on the ray's side */
    float offset;           /* along it, that clears the surface */
    PailVec3 weight, light; /* the path's throughput, and the light multiplied by that */
    enum { PAIL_VISIT_ENDED, PAIL_VISIT_ROUGH, PAIL_VISIT_SHARP } bounce;
    int slot;     /* of its path */
    int previous; /* that path's visit before this, or -1 */
    int cell;     /* that holds it, or -1 */
} PailCacheVisit;

/* Those of one batch of paths. */
typedef struct {
    GArray *visits;
    GArray *groups; /* the parts of their light: `group_count` PailVec3 for each */
    int group_count;
} PailCacheVisits;

PailCacheVisits pail_cache_visits_new(int group_count);
void pail_cache_visits_clear(PailCacheVisits *visits);

/* Sets `cell` for the visits that lack one. From any thread, while nothing else changes the cache. */
void pail_radiance_cache_place(const PailRadianceCache *cache, PailCacheVisits *visits);

/* Starts cells where a few visits have found none. */
void pail_radiance_cache_plant(PailRadianceCache *cache, const PailCacheVisits *visits);
int pail_radiance_cache_cell_count(const PailRadianceCache *cache);

/* Gives new cells their outlines. Threads may take a range each. */
void pail_radiance_cache_probe(PailRadianceCache *cache, PailTracer *tracer, int first, int end);

void pail_radiance_cache_add(PailRadianceCache *cache, const PailCacheVisits *visits);

void pail_radiance_cache_finish(PailRadianceCache *cache);
