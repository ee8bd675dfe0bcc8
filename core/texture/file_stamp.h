/* Notices that a file was written, or replaced, between two reads. */
#pragma once

#include "texture/image.h"

#include <sys/stat.h>

typedef struct {
    uint64_t inode;
    int64_t size;
    struct timespec modified;
} PailFileStamp;

static inline PailFileStamp pail_file_stamp(int descriptor)
{
    struct stat status = {0};
    fstat(descriptor, &status);
    return (PailFileStamp){status.st_ino, status.st_size, status.st_mtim};
}

/* Call it after a read: a writer changes the time before it changes the bytes. */
static inline bool pail_file_stamp_check(const PailFileStamp *stamp, int descriptor, GError **error)
{
    PailFileStamp now = pail_file_stamp(descriptor);
    bool same = now.inode == stamp->inode && now.size == stamp->size &&
                now.modified.tv_sec == stamp->modified.tv_sec &&
                now.modified.tv_nsec == stamp->modified.tv_nsec;
    return same || pail_fail(error, "the file changed while it was in use");
}
