/* A cluster: a piece made of many small items, such as the faces of a mesh, that lie near each other.
 *
 * The clusters of a rigid primitive are nodes of its shape's tree, and hold nothing of their own. Below the
 * tree's leaves, and where a primitive deforms, a cluster holds a copy of its items and a split sorts them.
 */
#pragma once

#include "geometry/class.h"
#include "geometry/cluster_tree.h"

enum {
    PAIL_CLUSTER_USUAL_POINTS = 256, /* splitting aims at grids of this size */
    PAIL_CLUSTER_MOST_POINTS = 384,  /* and stops at this one */
};

/* `instance` is what the root piece holds for all of one primitive's clusters. The boxes that these return
 * are in camera space, over all poses. */
typedef struct {
    PailPieceClass piece;
    size_t item_size;
    PailBox (*item_box)(const void *instance, const void *item);
    PailBox (*place_box)(const void *instance, PailBox node_box);
    int (*uniform_index)(const void *instance, const void *item); /* NULL if there is only one */
} PailClusterClass;

struct PailCluster {
    PailPiece piece;
    const void *instance;
    const void *items;
    int count;
    const PailClusterTree *tree; /* or NULL */
    PailClusterNodes nodes;      /* of that tree */
};

/* The cluster of all the tree's items, with a copy of `instance`. */
PailPiece *pail_cluster_new_root(const PailClusterClass *class, const PailPrimitive *primitive,
                                 PailClusterTree *tree, const void *instance, size_t instance_size);

/* For a class's `clear`: the copy that a root holds, and NULL for any other cluster. */
void *pail_cluster_own_instance(PailPiece *piece);

/* Adds a child that holds a copy of `items`. */
void pail_cluster_add_child(const PailCluster *cluster, const void *items, int count, PailRefinement *result);

/* Shares the items, of which there are at least two, among children. `points` estimates what they dice to. */
void pail_cluster_split(const PailDicer *dicer, const PailCluster *cluster, float points, PailArena *scratch,
                        PailRefinement *result);

/* Whether the dicer's culler can leave out faces that cover no sample: the cluster is rigid and undisplaced.
 */
bool pail_cluster_can_cull(const PailDicer *dicer, const PailCluster *cluster);

/* If the items differ in a uniform string, which one grid cannot hold, splits them by it and says so. */
bool pail_cluster_split_by_strings(const PailCluster *cluster, PailArena *scratch, PailRefinement *result);
