/* The limit surface over one quadrilateral of a subdivision mesh, or over one corner of any other face. */
#pragma once

#include "base/pool.h"
#include "geometry/cage.h"
#include "geometry/surface.h"

/* The patch over one face, found by the first thread to need it. */
typedef struct {
    PailOnce found;
    PailLimitFace *face; /* NULL if it has no surface */
} PailLimitPatch;

/* The topology of a subdivision mesh and its patches, which all of its instances share. */
typedef struct {
    const PailSubdivider *subdivider;
    PailLimitMesh *mesh;
    PailLimitPatch *patches; /* one for each face of the cage */
    int patch_count;
    PailCachedShape *entry; /* which is charged for them */
    bool has_sharp_tags;
} PailLimit;

void pail_limit_clear(PailLimit *limit);

typedef struct {
    PailCageFace face;
    int index;  /* of the face in the cage */
    int corner; /* 0 for a quadrilateral */
} PailLimitPart;

typedef struct {
    float steps[2];
} PailLimitSize;

/* Roughly, from the cage's edges. */
PailLimitSize pail_limit_part_size(const PailDicer *dicer, const PailPrimitive *primitive,
                                   const PailLimitPart *part);

/* NULL where the face has no surface. `earlier` is the piece last made for this mesh, or NULL; it only saves
 * time. */
PailPiece *pail_limit_surface_new(const PailDicer *dicer, const PailLimit *limit,
                                  const PailPrimitive *primitive, const PailLimitPart *part, uint64_t key,
                                  const PailPiece *earlier);
