/* A shape's items, such as its faces, grouped by place in object space: a bounding volume hierarchy that all
 * instances of the shape share. A node is split by the first thread that needs its children, so no work is
 * spent on what stays hidden. The partition that splits it also serves the clusters that no tree backs. */
#pragma once

#include "base/pool.h"
#include "geometry/box.h"
#include "geometry/piece.h"

/* An array of items of any type, and how to bound one. */
typedef struct {
    const void *data;
    int count;
    size_t size; /* of one */
    PailBox (*box)(const void *owner, const void *item);
    const void *owner;
} PailItems;

static inline const void *pail_items_at(const PailItems *items, int index)
{
    return (const char *)items->data + items->size * index;
}

static inline PailBox pail_items_box(const PailItems *items, int index)
{
    return items->box(items->owner, pail_items_at(items, index));
}

/* Which bin each item goes to. Bins are the leaves of a binary tree of planes, from left to right. */
typedef struct {
    uint8_t *bins;
    int counts[PAIL_PIECE_MAX_CHILDREN];
    PailBox boxes[PAIL_PIECE_MAX_CHILDREN];
} PailBinning;

PailBinning pail_binning_new(int item_count, PailArena *scratch);

static inline void pail_binning_assign(PailBinning *binning, int index, PailBox box, int bin)
{
    binning->bins[index] = (uint8_t)bin;
    binning->counts[bin]++;
    binning->boxes[bin] = pail_box_union(binning->boxes[bin], box);
}

/* Sorts two or more items by place into at least two bins, and at most `bin_count`. */
PailBinning pail_items_partition(const PailItems *items, int bin_count, int threads, PailArena *scratch);

/* Appends each item to its bin's array, and moves that element of `ends` on. */
void pail_items_scatter(const PailItems *items, const PailBinning *binning, char *ends[]);

/* A node of no more items than this has no children. */
enum { PAIL_CLUSTER_LEAF_SIZE = 16 };

typedef struct PailClusterNode {
    PailBox box;
    int *indices; /* of its items; those of its next sibling follow them */
    int count;
    PailOnce split;
    struct PailClusterNode *children;
    int child_count;
    int bin; /* in its parent's binning */
} PailClusterNode;

/* Siblings that follow each other. */
typedef struct {
    PailClusterNode *first;
    int count;
} PailClusterNodes;

typedef struct {
    PailCachedShape *entry;                               /* which is charged for the nodes */
    PailBox (*box)(const void *owner, const void *index); /* in object space */
    const void *owner;
    PailClusterNode root;
} PailClusterTree;

/* Completes a tree whose fields before `root` are set. `box` holds all `count` items. */
void pail_cluster_tree_init(PailClusterTree *tree, int count, PailBox box);
void pail_cluster_tree_clear(PailClusterTree *tree);

/* The children of a node that is no leaf. There are at least two. */
PailClusterNodes pail_cluster_tree_children(const PailClusterTree *tree, PailClusterNode *node, int threads,
                                            PailArena *scratch);

/* Parts two or more siblings at the highest plane that runs between them. */
void pail_cluster_nodes_halve(PailClusterNodes nodes, PailClusterNodes halves[2]);

static inline int pail_cluster_nodes_item_count(PailClusterNodes nodes)
{
    const PailClusterNode *last = &nodes.first[nodes.count - 1];
    return (int)(last->indices - nodes.first->indices) + last->count;
}
