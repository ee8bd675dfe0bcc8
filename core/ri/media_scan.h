/* Looks through delayed archives for media without carrying them out. Rays must know every medium before
 * they start, so an archive that holds one is expanded at once, and the others stay delayed. */
#pragma once

#include "ri/call.h"

/* A scene may have delayed archives because it could never be read whole. */
enum { PAIL_MOST_SCANNED_BYTES = 256 << 20 };

typedef struct {
    GHashTable *answers; /* for the files seen so far, by path; or NULL */
    int64_t bytes_left;
    bool objects_hold_media; /* some object that is defined so far may */
} PailMediaScan;

/* Whether the request, by itself, may give a shape a medium. */
bool pail_request_makes_medium(const PailRequest *request);

/* Whether the archive, or one that it reads, has such a request. It reports no fault. */
bool pail_archive_holds_media(PailInterpreter *in, const char *name);
