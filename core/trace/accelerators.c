/* See accelerators.h. */
#include "trace/accelerators.h"

#include "base/module.h"
#include "trace/bvh.h"

#include <gmodule.h>

/* The fastest in the table of docs/performance.md. */
enum { LEAF_SIZE = 16 };

static void *build_with(const PailTriangleMesh *mesh, PailBvhSplit split, int leaf_size, size_t *bytes)
{
    PailBvh *bvh = pail_bvh_new_for_triangles(mesh, split, leaf_size);
    *bytes = bvh->bytes;
    return bvh;
}

static void *build_none(G_GNUC_UNUSED void *shared, const PailTriangleMesh *mesh,
                        G_GNUC_UNUSED PailParallelFor parallel_for, size_t *bytes)
{
    return build_with(mesh, PAIL_SPLIT_MEDIAN, mesh->triangle_count, bytes);
}

static void *build_median(G_GNUC_UNUSED void *shared, const PailTriangleMesh *mesh,
                          G_GNUC_UNUSED PailParallelFor parallel_for, size_t *bytes)
{
    return build_with(mesh, PAIL_SPLIT_MEDIAN, LEAF_SIZE, bytes);
}

static void *build_sah(G_GNUC_UNUSED void *shared, const PailTriangleMesh *mesh,
                       G_GNUC_UNUSED PailParallelFor parallel_for, size_t *bytes)
{
    return build_with(mesh, PAIL_SPLIT_SAH, LEAF_SIZE, bytes);
}

static void free_bvh(void *built)
{
    pail_bvh_free(built);
}

static void intersect(void *built, PailRay *rays, int count, const PailHitTest *test, PailTestCounts *counts)
{
    const PailBvh *bvh = built;
    bvh->kernels->intersect(bvh, rays, count, test, counts);
}

static void occlude(void *built, PailRay *rays, int count, const PailHitTest *test, PailTestCounts *counts)
{
    const PailBvh *bvh = built;
    bvh->kernels->occlude(bvh, rays, count, test, counts);
}

static const struct {
    const char *name;
    PailAccelerator accelerator;
} built_in[] = {
    {"none", {PAIL_ACCELERATOR_VERSION, true, NULL, NULL, build_none, free_bvh, intersect, occlude}},
    {"median", {PAIL_ACCELERATOR_VERSION, true, NULL, NULL, build_median, free_bvh, intersect, occlude}},
    {"sah", {PAIL_ACCELERATOR_VERSION, true, NULL, NULL, build_sah, free_bvh, intersect, occlude}},
};

const PailAccelerator *pail_accelerator_find(const char *name, const char *const *plugin_folders)
{
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        if (g_str_equal(name, built_in[i].name))
            return &built_in[i].accelerator;
    g_autofree char *file = g_strdup_printf("pail-accelerator-%s." G_MODULE_SUFFIX, name);
    const PailAccelerator *accelerator =
        pail_module_symbol(plugin_folders, file, PAIL_ACCELERATOR_SYMBOL, NULL);
    return accelerator && accelerator->version == PAIL_ACCELERATOR_VERSION ? accelerator : NULL;
}
