/* The zfile display driver: RenderMan's plain depth file, which MakeShadow reads. */
#include <glib.h>
#include <pail/display.h>
#include <stdio.h>
#include <string.h>

#include "common.h"

const PailDisplayExtras pail_display_extras = {
    .size = sizeof pail_display_extras,
    .description = "Depths with their camera, for MakeShadow",
    .flags = PAIL_DISPLAY_WRITES_FILE,
};

/* Rows of floats follow it. A reader knows the byte order by the magic number. */
typedef struct {
    uint32_t magic;
    uint16_t width, height;
    float world_to_screen[16], world_to_camera[16];
} Header;

PtDspyError DspyImageOpen(PtDspyImageHandle *handle, const char *driver_name, const char *file_name,
                          int width, int height, int parameter_count, const UserParameter *parameters,
                          int format_count, PtDspyDevFormat *format, PtFlagStuff *flags)
{
    if (!pail_driver_ask_for_depth(driver_name, format_count, format))
        return PkDspyErrorBadParams;
    if (width > G_MAXUINT16 || height > G_MAXUINT16) {
        DspyError("zfile", "a zfile holds at most %d pixels on a side", G_MAXUINT16);
        return PkDspyErrorUnsupported;
    }
    Header header = {.magic = 0x2f0867ab, .width = (uint16_t)width, .height = (uint16_t)height};
    DspyFindMatrixInParamList("NP", header.world_to_screen, parameter_count, parameters);
    DspyFindMatrixInParamList("Nl", header.world_to_camera, parameter_count, parameters);

    FILE *file = fopen(file_name, "wbe");
    if (!file)
        return pail_driver_report_errno("zfile");
    fwrite(&header, sizeof header, 1, file); /* only into the buffer, so a fault shows later */
    flags->flags |= PkDspyFlagsWantsScanLineOrder;
    *handle = file;
    return PkDspyErrorNone;
}

PtDspyError DspyImageData(PtDspyImageHandle handle, int x_min, int x_end, int y_min, int y_end,
                          int entry_size, const unsigned char *data)
{
    size_t count = (size_t)(x_end - x_min) * (y_end - y_min);
    g_autofree float *depths = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        memcpy(&depths[i], data + i * entry_size, sizeof(float));
    return fwrite(depths, sizeof(float), count, handle) == count ? PkDspyErrorNone
                                                                 : pail_driver_report_errno("zfile");
}

PtDspyError DspyImageClose(PtDspyImageHandle handle)
{
    return fclose(handle) == 0 ? PkDspyErrorNone : pail_driver_report_errno("zfile");
}
