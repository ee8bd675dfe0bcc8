/* A point cloud in memory, and its file. docs/point-clouds.md gives the format. */
#pragma once

#include "base/bound.h"
#include "base/error.h"

#include <glib.h>
#include <pail/renderer.h>

/* Where the parts of a point's record start, in floats. The normal has unit length, or is zero. */
enum { PAIL_CLOUD_POSITION = 0, PAIL_CLOUD_NORMAL = 3, PAIL_CLOUD_RADIUS = 6, PAIL_CLOUD_VALUES = 7 };

enum {
    PAIL_CLOUD_MAX_CHANNELS = 64,
    PAIL_CLOUD_MAX_VALUES = 1024, /* floats of one point */
    PAIL_CLOUD_MAX_NAME = 63,     /* bytes */
    PAIL_CLOUD_MAX_GIGABYTES = 2,
};

#define PAIL_CLOUD_MAX_BYTES ((uint64_t)PAIL_CLOUD_MAX_GIGABYTES << 30)

/* No coordinate or radius is larger, so that squares stay finite. */
#define PAIL_CLOUD_FARTHEST 1e14f

typedef struct {
    const char *name; /* interned */
    PailType type;
    int width;  /* in floats; more than the type's for an array */
    int offset; /* within a record */
} PailCloudChannel;

typedef struct {
    PailCloudChannel *channels;
    int channel_count;
    float *records; /* all finite */
    int record_width, count;
} PailPointCloud;

void pail_point_cloud_free(PailPointCloud *cloud);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailPointCloud, pail_point_cloud_free)

static inline float *pail_point_cloud_record(const PailPointCloud *cloud, int point)
{
    return cloud->records + (size_t)point * cloud->record_width;
}

static inline size_t pail_point_cloud_bytes(const PailPointCloud *cloud)
{
    return sizeof(float) * cloud->record_width * (size_t)cloud->count;
}

/* NULL if there is none of that name. */
const PailCloudChannel *pail_point_cloud_channel(const PailPointCloud *cloud, const char *name);

/* Of the points' centres. */
PailBound pail_point_cloud_bound(const PailPointCloud *cloud);

/* Whether the file starts like a point cloud, of Pail's or of another renderer's. */
bool pail_is_point_cloud_file(const char *path);

/* Errors give the cause, but not the file's name. */
PailPointCloud *pail_point_cloud_read(const char *path, GError **error);
bool pail_point_cloud_write(const PailPointCloud *cloud, const char *path, GError **error);

/* Fails if records of so many bytes are past the limit. */
bool pail_point_cloud_check_size(uint64_t bytes, GError **error);
