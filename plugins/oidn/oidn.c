/* The denoiser plugin: Open Image Denoise on the processor, guided by albedo and normal. */
#include "denoise/denoiser.h"

#include <OpenImageDenoise/oidn.h>
#include <pail/renderer.h>

/* Past this it works in overlapping tiles. */
enum { SCRATCH_MEGABYTES = 512 };

static bool monitor_progress(void *user, G_GNUC_UNUSED double progress)
{
    const PailDenoiserSettings *settings = user;
    return !atomic_load(settings->cancelled);
}

/* The library only reads its inputs. */
static void set_input(OIDNFilter filter, const char *name, const PailNoisyPicture *picture,
                      const float *first)
{
    oidnSetSharedFilterImage(filter, name, (void *)first, OIDN_FORMAT_FLOAT3, picture->width, picture->height,
                             0, sizeof(float) * picture->stride, 0);
}

static void run_filter(OIDNDevice device, const PailNoisyPicture *picture, PailDenoiserSettings settings,
                       float *output)
{
    OIDNFilter filter = oidnNewFilter(device, "RT");
    if (!filter)
        return;
    set_input(filter, "color", picture, picture->colour);
    set_input(filter, "albedo", picture, picture->albedo);
    set_input(filter, "normal", picture, picture->normal);
    oidnSetSharedFilterImage(filter, "output", output, OIDN_FORMAT_FLOAT3, picture->width, picture->height, 0,
                             0, 0);
    oidnSetFilterBool(filter, "hdr", true);
    /* Left alone, it would choose an exposure from all the pixels, and a crop would get another. */
    oidnSetFilterFloat(filter, "inputScale", settings.exposure);
    oidnSetFilterInt(filter, "maxMemoryMB", SCRATCH_MEGABYTES);
    oidnSetFilterProgressMonitorFunction(filter, monitor_progress, &settings);
    oidnCommitFilter(filter);
    oidnExecuteFilter(filter);
    oidnReleaseFilter(filter);
}

static bool denoise(const PailNoisyPicture *picture, const PailDenoiserSettings *settings, GError **error)
{
    const size_t count = (size_t)picture->width * picture->height;
    g_autofree float *output = g_new(float, 3 * count);
    OIDNDevice device = oidnNewDevice(OIDN_DEVICE_TYPE_CPU);
    if (device) {
        oidnSetDeviceInt(device, "numThreads", settings->threads);
        oidnSetDeviceBool(device, "setAffinity", false);
        oidnCommitDevice(device);
        run_filter(device, picture, *settings, output);
    }
    const char *message = NULL;
    OIDNError status = oidnGetDeviceError(device, &message);
    if (status != OIDN_ERROR_NONE && status != OIDN_ERROR_CANCELLED)
        g_set_error(error, g_quark_from_static_string("pail-oidn"), (int)status,
                    "Open Image Denoise says: %s", message);
    if (device)
        oidnReleaseDevice(device);
    for (size_t pixel = 0; status == OIDN_ERROR_NONE && pixel < count; pixel++)
        for (size_t i = 0; i < 3; i++)
            picture->colour[pixel * picture->stride + i] = output[3 * pixel + i];
    return status == OIDN_ERROR_NONE;
}

PAIL_EXPORT const PailDenoiserPlugin pail_denoiser = {denoise};
