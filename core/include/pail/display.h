/* What a display driver may add to the standard interface, by exporting `pail_display_extras`. */
#pragma once

#include <pail/ndspy.h>
#include <pail/renderer.h>

enum {
    /* The driver writes the one file that Open names. The host then gives it a temporary name, and renames
     * the file once Close has succeeded on a whole picture. */
    PAIL_DISPLAY_WRITES_FILE = 1 << 0,
};

typedef struct {
    size_t size;
    const char *description;
    uint32_t flags;
    /* Or NULL. Its callbacks, any of which may be NULL, get the image's handle as `user`, and never overlap
     * each other or a Dspy call. `frame_begin` follows Open, and its result is ignored; `frame_end` comes
     * before Close; `bucket_done` gets rough buckets too, with the frame's float pixels and the coordinates
     * of the uncropped image. Only the callbacks for frames, buckets and strips are called. A driver with
     * `bucket_done` need not define DspyImageData. */
    const PailObserver *observer;
} PailDisplayExtras;

PAIL_EXPORT extern const PailDisplayExtras pail_display_extras;
