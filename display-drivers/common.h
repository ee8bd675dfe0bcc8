/* What Pail's own file drivers share: reading the host's parameters, and reporting a failed write. */
#pragma once

#include <errno.h>
#include <glib.h>
#include <pail/display.h>

typedef struct {
    int count;
    const UserParameter *items;
} PailDriverParameters;

/* Where a picture lies in the uncropped one. */
typedef struct {
    int origin[2], full_size[2];
    float pixel_aspect;
} PailDriverPlacement;

static inline PailDriverPlacement pail_driver_placement(int width, int height,
                                                        PailDriverParameters parameters)
{
    PailDriverPlacement placement = {{0, 0}, {width, height}, 1};
    DspyFindIntsInParamList("origin", &(int){2}, placement.origin, parameters.count, parameters.items);
    DspyFindIntsInParamList("OriginalSize", &(int){2}, placement.full_size, parameters.count,
                            parameters.items);
    DspyFindFloatInParamList("PixelAspectRatio", &placement.pixel_aspect, parameters.count, parameters.items);
    if (!(placement.pixel_aspect > 0))
        placement.pixel_aspect = 1;
    return placement;
}

/* Makes a float z the first channel of each pixel. */
static inline bool pail_driver_ask_for_depth(const char *driver_name, int format_count,
                                             PtDspyDevFormat *format)
{
    PtDspyDevFormat depth = {"z", PkDspyFloat32};
    if (DspyReorderFormatting(format_count, format, 1, &depth) == PkDspyErrorNone)
        return true;
    DspyError(driver_name, "a display of type \"%s\" needs the mode \"z\"", driver_name);
    return false;
}

static inline PtDspyError pail_driver_report_errno(const char *driver_name)
{
    DspyError(driver_name, "%s", g_strerror(errno));
    return PkDspyErrorNoResource;
}
