#include "pointcloud/cloud.h"

#include "base/strings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* host/file_kind.c knows it too. */
#define SIGNATURE "PailPtc\n"

enum { VERSION = 1, SIGNATURE_SIZE = sizeof SIGNATURE - 1, DIGEST_SIZE = 16 };

typedef struct {
    char signature[SIGNATURE_SIZE];
    uint32_t version, channel_count, point_count;
} StoredHeader;

typedef struct {
    char name[PAIL_CLOUD_MAX_NAME + 1];
    uint32_t type, width;
} StoredChannel;

void pail_point_cloud_free(PailPointCloud *cloud)
{
    if (!cloud)
        return;
    g_free(cloud->channels);
    g_free(cloud->records);
    g_free(cloud);
}

const PailCloudChannel *pail_point_cloud_channel(const PailPointCloud *cloud, const char *name)
{
    for (int i = 0; i < cloud->channel_count; i++)
        if (g_str_equal(cloud->channels[i].name, name))
            return &cloud->channels[i];
    return NULL;
}

PailBound pail_point_cloud_bound(const PailPointCloud *cloud)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int i = 0; i < cloud->count; i++)
        bound = pail_bound_add(bound, pail_vec3_load(pail_point_cloud_record(cloud, i)));
    return bound;
}

bool pail_point_cloud_check_size(uint64_t bytes, GError **error)
{
    return bytes <= PAIL_CLOUD_MAX_BYTES ||
           pail_fail(error, "it is past the limit of %d GB", PAIL_CLOUD_MAX_GIGABYTES);
}

/* A file, and the sum of the bytes that have passed. */
typedef struct {
    FILE *file;
    GChecksum *checksum;
} Stream;

static void take_digest(Stream stream, guint8 digest[DIGEST_SIZE])
{
    g_checksum_get_digest(stream.checksum, digest, &(gsize){DIGEST_SIZE});
}

/* ---- Writing */

static bool put(Stream stream, const void *bytes, size_t size)
{
    g_checksum_update(stream.checksum, bytes, (gssize)size);
    return size == 0 || fwrite(bytes, size, 1, stream.file) == 1;
}

static bool put_cloud(Stream stream, const PailPointCloud *cloud)
{
    StoredHeader header = {{0}, VERSION, cloud->channel_count, cloud->count};
    memcpy(header.signature, SIGNATURE, SIGNATURE_SIZE);
    bool written = put(stream, &header, sizeof header);
    for (int i = 0; i < cloud->channel_count; i++) {
        StoredChannel stored = {.type = cloud->channels[i].type, .width = cloud->channels[i].width};
        g_strlcpy(stored.name, cloud->channels[i].name, sizeof stored.name);
        written = written && put(stream, &stored, sizeof stored);
    }
    written = written && put(stream, cloud->records, pail_point_cloud_bytes(cloud));
    guint8 digest[DIGEST_SIZE];
    take_digest(stream, digest);
    return written && fwrite(digest, sizeof digest, 1, stream.file) == 1;
}

bool pail_point_cloud_write(const PailPointCloud *cloud, const char *path, GError **error)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    FILE *file = fopen(path, "we");
    bool written = file && put_cloud((Stream){file, checksum}, cloud);
    if ((file && fclose(file) != 0) || !written)
        return pail_fail(error, "%s", g_strerror(errno));
    return true;
}

/* ---- Reading */

/* The renderer that writes files with this start, or NULL. */
static const char *foreign_maker(const char start[SIGNATURE_SIZE])
{
    static const uint32_t pixie_magic = 123456789;
    if (memcmp(start, "ptc", 4) == 0)
        return "Aqsis or Pixar's RenderMan";
    return memcmp(start, &pixie_magic, sizeof pixie_magic) == 0 ? "Pixie" : NULL;
}

bool pail_is_point_cloud_file(const char *path)
{
    g_autoptr(FILE) file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    char start[SIGNATURE_SIZE];
    return file && fread(start, sizeof start, 1, file) == 1 &&
           (memcmp(start, SIGNATURE, SIGNATURE_SIZE) == 0 || foreign_maker(start));
}

static bool get(Stream stream, void *bytes, size_t size, GError **error)
{
    if (size > 0 && fread(bytes, size, 1, stream.file) != 1)
        return pail_fail(error, "%s", ferror(stream.file) ? g_strerror(errno) : "it is cut short");
    g_checksum_update(stream.checksum, bytes, (gssize)size);
    return true;
}

static bool get_header(Stream stream, StoredHeader *header, GError **error)
{
    if (!get(stream, header, sizeof *header, error))
        return false;
    const char *maker = foreign_maker(header->signature);
    if (maker)
        return pail_fail(
            error, "it is in the format of %s, and Pail reads only its own; bake it again with Pail", maker);
    if (memcmp(header->signature, SIGNATURE, SIGNATURE_SIZE) != 0)
        return pail_fail(error, "it is not a point cloud that Pail baked");
    if (header->version != VERSION)
        return pail_fail(error, "it has format version %u, and this Pail reads version %d", header->version,
                         VERSION);
    if (header->channel_count > PAIL_CLOUD_MAX_CHANNELS)
        return pail_fail(error, "it has more than the limit of %d channels", PAIL_CLOUD_MAX_CHANNELS);
    return true;
}

static bool get_channel(Stream stream, PailPointCloud *cloud, GError **error)
{
    StoredChannel stored;
    if (!get(stream, &stored, sizeof stored, error))
        return false;
    if (stored.name[PAIL_CLOUD_MAX_NAME] || stored.type > PAIL_TYPE_MATRIX || stored.width == 0 ||
        stored.width % pail_type_width(stored.type) != 0 ||
        stored.width > (uint32_t)(PAIL_CLOUD_VALUES + PAIL_CLOUD_MAX_VALUES - cloud->record_width))
        return pail_fail(error, "its list of channels is damaged");
    cloud->channels[cloud->channel_count++] =
        (PailCloudChannel){pail_intern(stored.name), stored.type, (int)stored.width, cloud->record_width};
    cloud->record_width += (int)stored.width;
    return true;
}

static bool is_valid_record(const float *record, int width)
{
    PailVec3 normal = pail_vec3_load(record + PAIL_CLOUD_NORMAL);
    bool valid = record[PAIL_CLOUD_RADIUS] >= 0 && pail_vec3_dot(normal, normal) < 1.01f;
    for (int i = 0; i < width; i++)
        valid &= fabsf(record[i]) <= (i < PAIL_CLOUD_VALUES ? PAIL_CLOUD_FARTHEST : G_MAXFLOAT);
    return valid;
}

/* The file's size is checked first, so that a false count allocates nothing. */
static bool get_points(Stream stream, PailPointCloud *cloud, uint32_t count, GError **error)
{
    struct stat status = {0};
    fstat(fileno(stream.file), &status);
    int64_t bytes = (int64_t)sizeof(float) * cloud->record_width * count;
    int64_t spare = status.st_size - ftell(stream.file) - bytes - DIGEST_SIZE;
    if (spare != 0)
        return pail_fail(error, "%s", spare < 0 ? "it is cut short" : "it goes on past its last point");
    if (!pail_point_cloud_check_size(bytes, error))
        return false;
    cloud->count = (int)count;
    cloud->records = g_malloc(bytes);
    if (!get(stream, cloud->records, bytes, error))
        return false;
    guint8 digest[DIGEST_SIZE], stored[DIGEST_SIZE];
    take_digest(stream, digest);
    if (fread(stored, sizeof stored, 1, stream.file) != 1 || memcmp(digest, stored, sizeof stored) != 0)
        return pail_fail(error, "it is damaged: its checksum is wrong");
    for (int i = 0; i < cloud->count; i++)
        if (!is_valid_record(pail_point_cloud_record(cloud, i), cloud->record_width))
            return pail_fail(error, "point %d has a number that is out of range", i);
    return true;
}

PailPointCloud *pail_point_cloud_read(const char *path, GError **error)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(FILE) file = fopen(path, "re");
    if (!file) {
        (void)pail_fail(error, "%s", g_strerror(errno));
        return NULL;
    }
    Stream stream = {file, checksum};
    StoredHeader header = {0};
    if (!get_header(stream, &header, error))
        return NULL;
    g_autoptr(PailPointCloud) cloud = g_new0(PailPointCloud, 1);
    cloud->channels = g_new(PailCloudChannel, header.channel_count);
    cloud->record_width = PAIL_CLOUD_VALUES;
    for (uint32_t i = 0; i < header.channel_count; i++)
        if (!get_channel(stream, cloud, error))
            return NULL;
    return get_points(stream, cloud, header.point_count, error) ? g_steal_pointer(&cloud) : NULL;
}
