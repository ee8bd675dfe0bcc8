/* The file of a checkpoint: records that are appended, and count only once they are committed.
 * One thread uses it at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct PailCheckpointFile PailCheckpointFile;

typedef enum {
    PAIL_CHECKPOINT_SETTINGS, /* text; the first record */
    PAIL_CHECKPOINT_INPUTS,   /* the text of file stamps */
    PAIL_CHECKPOINT_PART,     /* of the renderer */
} PailCheckpointRecordKind;

typedef struct {
    PailCheckpointRecordKind kind;
    uint32_t number;
    const void *bytes;
    size_t size;
} PailCheckpointRecord;

/* Opens or creates it, and locks it. Fails on a file that is in use, or is neither empty nor a checkpoint. */
PailCheckpointFile *pail_checkpoint_file_open(const char *path, GError **error);
void pail_checkpoint_file_free(PailCheckpointFile *file);

/* The committed records, whose bytes last until the file is emptied or freed. NULL, with the cause, if the
 * file is damaged or of another version. Either read a file or empty it, before the first commit. */
GArray *pail_checkpoint_file_read(PailCheckpointFile *file, GError **error);
bool pail_checkpoint_file_empty(PailCheckpointFile *file, GError **error);

GBytes *pail_checkpoint_record_encode(PailCheckpointRecord record);

/* Appends the encoded `records`, all or none. After a failure the file takes no more. */
bool pail_checkpoint_file_commit(PailCheckpointFile *file, const GPtrArray *records, GError **error);
