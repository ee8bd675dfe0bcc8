/* Float pixels to the bytes that a driver asked for: colour encoding, channel order, quantising, dither and
 * byte order. */
#pragma once

#include <glib.h>
#include <pail/display.h>

#include "host/view_transform.h"

/* Quantising, with levels counted from the lowest so that truncation rounds down. */
typedef struct {
    double gain, bias, noise_gain, range;
    int64_t lowest;
} PailLevels;

typedef struct {
    int source; /* among the frame's channels */
    int offset; /* of its bytes in a packed pixel */
    unsigned type;
    bool swap_bytes;
    uint32_t dither_key;
    PailLevels levels;
} PailPackedChannel;

typedef struct {
    PailPackedChannel *channels;
    int channel_count;
    int source_channel_count;
    int pixel_size;
    float gamma; /* that the frame's colour has had */
    bool linearises, divides_by_alpha;
    const PailViewTransform *view; /* NULL for floats, and where the scene has only Exposure */
} PailPacking;

/* The narrowest type that holds what the display's channel `index` is quantised to. */
unsigned pail_packing_offered_type(const PailFrameInfo *frame, const PailDisplay *display, int index);

/* `format` is the display's channels as the driver left them. One that it retyped spans the new type's
 * whole range, or is left unquantised as a float. `flags` are those of its PailDisplayExtras. It keeps
 * `view`. */
bool pail_packing_init(PailPacking *packing, const PailFrameInfo *frame, const PailDisplay *display,
                       const PtDspyDevFormat *format, uint32_t flags, const PailViewTransform *view,
                       GError **error);
void pail_packing_clear(PailPacking *packing);

/* Packs `count` pixels, of which the first is at (x, y) in the uncropped image. */
void pail_packing_pack_row(const PailPacking *packing, const float *pixels, int x, int y, int count,
                           unsigned char *target);
