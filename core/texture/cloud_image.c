#include "texture/cloud_image.h"

#include "pointcloud/surfel_tree.h"

enum { LEAST_SIDE = 16, MOST_SIDE = 4096, MOST_CHANNELS = 4 };

/* In texels. A texel that no point reaches looks further, so that filters find no black beside an island. */
#define FILTER_RADIUS 0.5f
#define BLEED_RADIUS 3.0f

static void rasterise(const PailSurfelTree *tree, PailImage *image)
{
    const PailSurfelKernels *kernels = PAIL_KERNEL_CHOOSE(pail_surfel_kernels);
    const int first = tree->cloud->channels[0].offset, side = image->info.width;
    const int offsets[MOST_CHANNELS] = {first, first + 1, first + 2, first + 3};
    const float step = 1 / (float)side;
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            float values[MOST_CHANNELS] = {0};
            PailSurfelLookup lookup = {.position = {((float)x + 0.5f) * step, ((float)y + 0.5f) * step, 0},
                                       .radius = FILTER_RADIUS * step,
                                       .offsets = offsets,
                                       .count = image->info.channel_count};
            if (!kernels->filter(tree, &lookup, values)) {
                lookup.radius = BLEED_RADIUS * step;
                kernels->filter(tree, &lookup, values);
            }
            memcpy(pail_image_texel(image, x, y), values, pail_texel_size(&image->info));
        }
    }
}

PailImage *pail_image_of_point_cloud(const char *path, GError **error)
{
    g_autoptr(PailPointCloud) cloud = pail_point_cloud_read(path, error);
    if (!cloud)
        return NULL;
    PailBound bound = pail_point_cloud_bound(cloud);
    if (cloud->channel_count == 0 || cloud->channels[0].width > MOST_CHANNELS || bound.min.z != 0 ||
        bound.max.z != 0) {
        (void)pail_fail(error, "only a point cloud of floats or colours at (s, t, 0) can become a texture");
        return NULL;
    }
    int side = LEAST_SIDE;
    while (side < MOST_SIDE && side * side < cloud->count)
        side *= 2;
    PailTextureInfo info = pail_texture_info_plain(side, side, cloud->channels[0].width, PAIL_TEXEL_FLOAT);
    PailImage *image = pail_image_new(&info, error);
    PailSurfelTree *tree = image ? pail_surfel_tree_new(cloud, PAIL_SURFELS_FOR_LOOKUPS) : NULL;
    if (tree)
        rasterise(tree, image);
    pail_surfel_tree_free(tree);
    return image;
}
