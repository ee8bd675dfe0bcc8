#include "pointcloud/join.h"

#include <stdlib.h>
#include <string.h>

/* Normals within about 25 degrees belong to one side of one surface. */
#define SAME_SIDE_COSINE 0.9f

enum { MORTON_BITS = 21 };

/* ---- Channels */

static int compare_channels(const void *a, const void *b)
{
    return strcmp(((const PailCloudChannel *)a)->name, ((const PailCloudChannel *)b)->name);
}

static bool add_channel(PailPointCloud *cloud, PailCloudChannel channel, GError **error)
{
    const PailCloudChannel *known = pail_point_cloud_channel(cloud, channel.name);
    if (known && known->width != channel.width)
        return pail_fail(error, "the channel \"%s\" is given both %d and %d numbers", channel.name,
                         MIN(known->width, channel.width), MAX(known->width, channel.width));
    if (known) {
        cloud->channels[known - cloud->channels].type = MAX(known->type, channel.type);
        return true;
    }
    cloud->record_width += channel.width;
    if (cloud->channel_count == PAIL_CLOUD_MAX_CHANNELS ||
        cloud->record_width > PAIL_CLOUD_VALUES + PAIL_CLOUD_MAX_VALUES)
        return pail_fail(error, "it is past the limit of %d channels, with %d numbers in all",
                         PAIL_CLOUD_MAX_CHANNELS, PAIL_CLOUD_MAX_VALUES);
    if (strlen(channel.name) > PAIL_CLOUD_MAX_NAME)
        return pail_fail(error, "the name of a channel is past the limit of %d bytes", PAIL_CLOUD_MAX_NAME);
    cloud->channels[cloud->channel_count++] = channel;
    return true;
}

static bool lay_out(PailPointCloud *cloud, const GPtrArray *parts, GError **error)
{
    uint64_t count = 0;
    cloud->channels = g_new(PailCloudChannel, PAIL_CLOUD_MAX_CHANNELS);
    cloud->record_width = PAIL_CLOUD_VALUES;
    for (guint i = 0; i < parts->len; i++) {
        const PailPointCloud *part = parts->pdata[i];
        count += part->count;
        for (int j = 0; j < part->channel_count; j++)
            if (!add_channel(cloud, part->channels[j], error))
                return false;
    }
    if (!pail_point_cloud_check_size(count * cloud->record_width * sizeof(float), error))
        return false;
    cloud->count = (int)count;
    qsort(cloud->channels, cloud->channel_count, sizeof *cloud->channels, compare_channels);
    for (int i = 0, offset = PAIL_CLOUD_VALUES; i < cloud->channel_count;
         offset += cloud->channels[i++].width)
        cloud->channels[i].offset = offset;
    return true;
}

/* Until points are merged, a NaN marks a value that was not given. */
static void copy_part(PailPointCloud *cloud, int first, const PailPointCloud *part)
{
    for (int i = 0; i < part->count; i++) {
        const float *from = pail_point_cloud_record(part, i);
        float *to = pail_point_cloud_record(cloud, first + i);
        /* Adding zero turns -0 into 0, so that equal places have equal bits. */
        for (int j = 0; j < cloud->record_width; j++)
            to[j] = j < PAIL_CLOUD_VALUES ? from[j] + 0.0f : NAN;
    }
    for (int j = 0; j < part->channel_count; j++) {
        PailCloudChannel channel = part->channels[j];
        int offset = pail_point_cloud_channel(cloud, channel.name)->offset;
        for (int i = 0; i < part->count; i++)
            memcpy(pail_point_cloud_record(cloud, first + i) + offset,
                   pail_point_cloud_record(part, i) + channel.offset, sizeof(float) * channel.width);
    }
}

/* ---- Order: along a Morton curve, so that neighbours in space are mostly neighbours in memory */

typedef struct {
    uint64_t code;
    const float *record;
} SortKey;

/* Puts two zeros after each bit. */
static uint64_t spread_bits(uint64_t x)
{
    x = (x | x << 32) & 0x001f00000000ffff;
    x = (x | x << 16) & 0x001f0000ff0000ff;
    x = (x | x << 8) & 0x100f00f00f00f00f;
    x = (x | x << 4) & 0x10c30c30c30c30c3;
    return (x | x << 2) & 0x1249249249249249;
}

static int compare_keys(const void *first, const void *second, void *cloud)
{
    const SortKey *a = first, *b = second;
    if (a->code != b->code)
        return a->code < b->code ? -1 : 1;
    return memcmp(a->record, b->record, sizeof(float) * ((const PailPointCloud *)cloud)->record_width);
}

static SortKey *sort_points(PailPointCloud *cloud)
{
    PailBound bound = pail_point_cloud_bound(cloud);
    PailVec3 size = pail_bound_size(bound);
    float side = pail_max(pail_max(size.x, size.y), pail_max(size.z, 1e-20f));
    SortKey *keys = g_new(SortKey, cloud->count);
    for (int i = 0; i < cloud->count; i++) {
        keys[i] = (SortKey){0, pail_point_cloud_record(cloud, i)};
        for (int axis = 0; axis < 3; axis++) {
            float share = (keys[i].record[axis] - pail_vec3_axis(bound.min, axis)) / side;
            keys[i].code |= spread_bits((uint64_t)(share * ((1 << MORTON_BITS) - 1))) << axis;
        }
    }
    g_qsort_with_data(keys, cloud->count, sizeof *keys, compare_keys, cloud);
    return keys;
}

/* ---- Merging */

static bool lie_together(const float *a, const float *b)
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static bool face_one_way(const float *a, const float *b)
{
    PailVec3 first = pail_vec3_load(a + PAIL_CLOUD_NORMAL), second = pail_vec3_load(b + PAIL_CLOUD_NORMAL);
    return pail_vec3_dot(first, second) > SAME_SIDE_COSINE ||
           pail_vec3_dot(first, first) + pail_vec3_dot(second, second) == 0;
}

/* Writes the mean of the points that face as the first does, and takes them from `keys`. */
static void merge_side(SortKey *keys, int count, int width, float *merged)
{
    int given[PAIL_CLOUD_VALUES + PAIL_CLOUD_MAX_VALUES];
    memset(given, 0, sizeof(int) * width);
    memcpy(merged, keys[0].record, sizeof(float) * PAIL_CLOUD_VALUES);
    memset(merged + PAIL_CLOUD_VALUES, 0, sizeof(float) * (width - PAIL_CLOUD_VALUES));
    for (int i = 0; i < count; i++) {
        if (i > 0 && !(keys[i].record && face_one_way(merged, keys[i].record)))
            continue;
        const float *record = g_steal_pointer(&keys[i].record);
        merged[PAIL_CLOUD_RADIUS] = pail_max(merged[PAIL_CLOUD_RADIUS], record[PAIL_CLOUD_RADIUS]);
        for (int j = PAIL_CLOUD_VALUES; j < width; j++)
            if (!isnan(record[j]))
                merged[j] = (float)(merged[j] + ((double)record[j] - merged[j]) / ++given[j]);
    }
}

static void merge_points(PailPointCloud *cloud)
{
    g_autofree SortKey *keys = sort_points(cloud);
    G_GNUC_UNUSED g_autofree float *unmerged = cloud->records;
    int count = cloud->count;
    cloud->records = g_malloc(pail_point_cloud_bytes(cloud));
    cloud->count = 0;
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && lie_together(keys[first].record, keys[end].record))
            end++;
        for (int i = first; i < end; i++)
            if (keys[i].record)
                merge_side(keys + i, end - i, cloud->record_width,
                           pail_point_cloud_record(cloud, cloud->count++));
    }
}

PailPointCloud *pail_point_cloud_join(GPtrArray *parts, GError **error)
{
    g_autoptr(PailPointCloud) cloud = g_new0(PailPointCloud, 1);
    if (!lay_out(cloud, parts, error))
        return NULL;
    cloud->records = g_malloc(pail_point_cloud_bytes(cloud));
    for (int first = 0; parts->len > 0;) {
        g_autoptr(PailPointCloud) part = g_ptr_array_steal_index(parts, parts->len - 1);
        copy_part(cloud, first, part);
        first += part->count;
    }
    merge_points(cloud);
    return g_steal_pointer(&cloud);
}

bool pail_point_cloud_join_files(const char *const *sources, int count, const char *target, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)pail_point_cloud_free);
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++) {
        PailPointCloud *part = pail_point_cloud_read(sources[i], error);
        if (!part) {
            g_prefix_error(error, "cannot read the point cloud \"%s\": ", sources[i]);
            return false;
        }
        g_ptr_array_add(parts, part);
        bytes += pail_point_cloud_bytes(part);
        if (!pail_point_cloud_check_size(bytes, error))
            return false;
    }
    g_autoptr(PailPointCloud) cloud = pail_point_cloud_join(parts, error);
    return cloud && pail_point_cloud_write(cloud, target, error);
}
