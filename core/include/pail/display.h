/* What a display driver may add to the standard interface, by exporting `pail_display_extras`. */
#pragma once

#include <pail/ndspy.h>
#include <pail/renderer.h>

enum {
    /* The driver writes the one file that Open names. The host then gives it a temporary name, and renames
     * the file once Close has succeeded on a whole picture. */
    PAIL_DISPLAY_WRITES_FILE = 1 << 0,
    /* Colour comes as linear light: the host undoes the gamma of the scene's Exposure. */
    PAIL_DISPLAY_LINEAR = 1 << 1,
    /* Colour that comes with alpha is not multiplied by it. The host divides in linear light, and in floats.
     */
    PAIL_DISPLAY_STRAIGHT_ALPHA = 1 << 2,
    /* Calls of DspyImageData with buckets may overlap each other, and any call for another image. So the
     * driver can compress on the render's threads. It must not ask for scanlines. */
    PAIL_DISPLAY_CONCURRENT = 1 << 3,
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
