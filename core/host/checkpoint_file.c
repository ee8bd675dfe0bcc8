/* A Header, and then records, each a RecordHeader and its bytes. Numbers are in the machine's byte order.
 *
 * A commit syncs its records and only then rewrites the header, which lies within one sector. So whatever a
 * kill or a power cut leaves past the header's length is ignored, and each pixel is written once. */
#include "host/checkpoint_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define MAGIC "Pail ckpt\r\n"

enum { FORMAT_VERSION = 1 };

typedef struct {
    char magic[sizeof MAGIC];
    uint32_t version;
    uint64_t length;    /* of the committed records */
    uint8_t digest[16]; /* their MD5 sum */
} Header;

typedef struct {
    uint32_t kind, number;
    uint64_t size;
} RecordHeader;

struct PailCheckpointFile {
    int descriptor;
    GMappedFile *mapping; /* or NULL */
    uint64_t length;
    GChecksum *checksum; /* of that much */
};

static bool claim(int descriptor, GError **error)
{
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return pail_fail(error, "%s", g_strerror(errno));
    char magic[sizeof MAGIC] = {0};
    if (!S_ISREG(status.st_mode) || (status.st_size > 0 && (pread(descriptor, magic, sizeof magic, 0) < 0 ||
                                                            memcmp(magic, MAGIC, sizeof magic) != 0)))
        return pail_fail(error, "the file of that name is no checkpoint");
    /* Some cluster file systems have no locks. */
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           pail_fail(error, "another render is using it");
}

PailCheckpointFile *pail_checkpoint_file_open(const char *path, GError **error)
{
    PailCheckpointFile *file = g_new0(PailCheckpointFile, 1);
    file->checksum = g_checksum_new(G_CHECKSUM_MD5);
    file->descriptor = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (!claim(file->descriptor, error))
        g_clear_pointer(&file, pail_checkpoint_file_free);
    return file;
}

void pail_checkpoint_file_free(PailCheckpointFile *file)
{
    g_clear_pointer(&file->mapping, g_mapped_file_unref);
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_checksum_free(file->checksum);
    g_free(file);
}

static Header current_header(const PailCheckpointFile *file)
{
    Header header = {MAGIC, FORMAT_VERSION, .length = file->length};
    g_autoptr(GChecksum) copy = g_checksum_copy(file->checksum);
    g_checksum_get_digest(copy, header.digest, &(gsize){sizeof header.digest});
    return header;
}

/* ---- Reading */

static bool check_sum(PailCheckpointFile *file, GError **error)
{
    const char *bytes = g_mapped_file_get_contents(file->mapping);
    size_t size = g_mapped_file_get_length(file->mapping);
    Header stored;
    if (size < sizeof stored)
        return pail_fail(error, "it is damaged");
    memcpy(&stored, bytes, sizeof stored);
    if (stored.version != FORMAT_VERSION)
        return pail_fail(error, "its format is of another version of Pail");
    if (stored.length > size - sizeof stored)
        return pail_fail(error, "it is damaged");
    file->length = stored.length;
    /* g_checksum_update() takes no more than an unsigned int at once. */
    for (uint64_t done = 0; done < file->length; done += G_MAXINT)
        g_checksum_update(file->checksum, (const guchar *)bytes + sizeof stored + done,
                          (gssize)MIN(file->length - done, G_MAXINT));
    return memcmp(current_header(file).digest, stored.digest, sizeof stored.digest) == 0 ||
           pail_fail(error, "it is damaged");
}

GArray *pail_checkpoint_file_read(PailCheckpointFile *file, GError **error)
{
    file->mapping = g_mapped_file_new_from_fd(file->descriptor, false, error);
    if (!file->mapping || !check_sum(file, error))
        return NULL;
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(PailCheckpointRecord));
    const char *next = g_mapped_file_get_contents(file->mapping) + sizeof(Header);
    for (uint64_t left = file->length; left > 0;) {
        RecordHeader header = {0};
        memcpy(&header, next, MIN(sizeof header, left));
        if (left < sizeof header || header.size > left - sizeof header) {
            (void)pail_fail(error, "it is damaged");
            return NULL;
        }
        PailCheckpointRecord record = {header.kind, header.number, next + sizeof header, header.size};
        g_array_append_val(records, record);
        next += sizeof header + header.size;
        left -= sizeof header + header.size;
    }
    return g_steal_pointer(&records);
}

/* ---- Writing */

static bool write_at(const PailCheckpointFile *file, uint64_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(file->descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            return false;
        done += MAX(count, 0);
    }
    return true;
}

static bool write_header(const PailCheckpointFile *file)
{
    Header header = current_header(file);
    return write_at(file, 0, &header, sizeof header);
}

bool pail_checkpoint_file_empty(PailCheckpointFile *file, GError **error)
{
    g_clear_pointer(&file->mapping, g_mapped_file_unref);
    g_checksum_reset(file->checksum);
    file->length = 0;
    return (write_header(file) && ftruncate(file->descriptor, sizeof(Header)) == 0) ||
           pail_fail(error, "%s", g_strerror(errno));
}

GBytes *pail_checkpoint_record_encode(PailCheckpointRecord record)
{
    RecordHeader header = {record.kind, record.number, record.size};
    char *bytes = g_malloc(sizeof header + record.size);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, record.bytes, record.size);
    return g_bytes_new_take(bytes, sizeof header + record.size);
}

bool pail_checkpoint_file_commit(PailCheckpointFile *file, const GPtrArray *records, GError **error)
{
    for (guint i = 0; i < records->len; i++) {
        gsize size = 0;
        const void *bytes = g_bytes_get_data(records->pdata[i], &size);
        if (!write_at(file, sizeof(Header) + file->length, bytes, size))
            return pail_fail(error, "%s", g_strerror(errno));
        g_checksum_update(file->checksum, bytes, (gssize)size);
        file->length += size;
    }
    return (fdatasync(file->descriptor) == 0 && write_header(file) && fdatasync(file->descriptor) == 0) ||
           pail_fail(error, "%s", g_strerror(errno));
}
