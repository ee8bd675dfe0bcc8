/* Little CMS decodes whatever a profile describes, and OpenColorIO the rest. */
#include "color/space.h"

#include "base/const.h"
#include "color/ocio.h"
#include "color/srgb.h"

#include <lcms2.h>
#include <stdbool.h>
#include <string.h>

/* One of the three parts is set. */
struct PailColorSpace {
    const PailRgbSpace *rgb;

    GBytes *profile;
    cmsHTRANSFORM transform;
    bool is_grey;

    const PailOcioPlugin *ocio;
    const PailOcioProcessor *processor;
};

static const PailRgbSpace linear = {{PAIL_REC709_PRIMARIES}, 1},
                          srgb = {{PAIL_REC709_PRIMARIES}, PAIL_SRGB_CURVE};
const PailColorSpace pail_color_space_linear = {.rgb = &linear}, pail_color_space_srgb = {.rgb = &srgb};

static GMutex lock;
static GHashTable *by_profile, *by_processor;

void pail_color_space_decode(const PailColorSpace *space, float (*colors)[3], int count)
{
    if (space->processor) {
        space->ocio->apply(space->processor, colors, count);
    } else if (space->transform && !space->is_grey) {
        cmsDoTransform(space->transform, colors, colors, count);
    } else if (space->transform) {
        for (int i = 0; i < count; i++)
            cmsDoTransform(space->transform, &(float){colors[i][0]}, colors[i], 1);
    } else if (space->rgb == &srgb) {
        for (int i = 0; i < count; i++)
            for (int channel = 0; channel < 3; channel++)
                colors[i][channel] = (float)pail_srgb_to_linear(colors[i][channel]);
    }
}

GBytes *pail_color_space_profile_new(const PailColorSpace *space)
{
    return space->rgb       ? pail_icc_profile_new(space->rgb)
           : space->profile ? g_bytes_ref(space->profile)
                            : NULL;
}

/* ---- Profiles */

/* The many profiles of sRGB differ in their rounding, by less than a level of a byte. */
static bool decodes_alike(const PailColorSpace *space, const PailColorSpace *other)
{
    enum { GREYS = 5, PROBES = 8 };
    float colors[PROBES][3] = {{0, 0, 0}, {0.1f, 0.1f, 0.1f}, {0.3f, 0.3f, 0.3f}, {0.6f, 0.6f, 0.6f},
                               {1, 1, 1}, {1, 0.5f, 0.5f},    {0.5f, 1, 0.5f},    {0.5f, 0.5f, 1}};
    float expected[PROBES][3];
    memcpy(expected, colors, sizeof colors);
    pail_color_space_decode(space, colors, PROBES);
    pail_color_space_decode(other, expected, PROBES);
    for (int i = 0; i < (space->is_grey ? GREYS : PROBES); i++)
        for (int channel = 0; channel < 3; channel++)
            if (!(fabs(pail_linear_to_srgb(colors[i][channel]) - pail_linear_to_srgb(expected[i][channel])) <
                  1 / 255.0))
                return false;
    return true;
}

static PailColorSpace open_profile(GBytes *bytes)
{
    g_autoptr(GBytes) own = pail_icc_profile_new(&linear);
    cmsHPROFILE from = cmsOpenProfileFromMem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (!from)
        return (PailColorSpace){0};
    cmsHPROFILE to = cmsOpenProfileFromMem(g_bytes_get_data(own, NULL), g_bytes_get_size(own));
    PailColorSpace space = {.profile = bytes, .is_grey = cmsGetColorSpace(from) == cmsSigGrayData};
    space.transform = cmsCreateTransform(from, space.is_grey ? TYPE_GRAY_FLT : TYPE_RGB_FLT, to, TYPE_RGB_FLT,
                                         INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOCACHE);
    cmsCloseProfile(from);
    cmsCloseProfile(to);
    return space;
}

static const PailColorSpace *space_new(GBytes *profile)
{
    PailColorSpace space = open_profile(profile);
    if (!space.transform)
        return NULL;
    const PailColorSpace *plain = decodes_alike(&space, &pail_color_space_srgb)     ? &pail_color_space_srgb
                                  : decodes_alike(&space, &pail_color_space_linear) ? &pail_color_space_linear
                                                                                    : NULL;
    if (plain)
        cmsDeleteTransform(space.transform);
    return plain ? plain : g_memdup2(&space, sizeof space);
}

const PailColorSpace *pail_color_space_of_profile(const void *profile, size_t size)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!by_profile)
        by_profile = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GBytes) bytes = g_bytes_new(profile, size);
    if (!g_hash_table_contains(by_profile, bytes))
        g_hash_table_insert(by_profile, g_bytes_ref(bytes), pail_unconst(space_new(bytes)));
    return g_hash_table_lookup(by_profile, bytes);
}

const PailColorSpace *pail_color_space_of_rgb(const PailRgbSpace *rgb)
{
    g_autoptr(GBytes) profile = pail_icc_profile_new(rgb);
    return profile ? pail_color_space_of_profile(g_bytes_get_data(profile, NULL), g_bytes_get_size(profile))
                   : NULL;
}

/* ---- Names */

static const PailColorSpace *find_in_config(const char *name, const char *const *plugin_folders,
                                            GError **error)
{
    if (!pail_ocio_config()) {
        g_set_error_literal(
            error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
            "it is not built in, like raw, srgb, linear, auto and ACEScg, and neither $OCIO nor "
            "--ocio names an OpenColorIO config");
        return NULL;
    }
    PailColorSpace space = {.ocio = pail_ocio_load(plugin_folders, error)};
    space.processor = space.ocio ? space.ocio->to_linear(pail_ocio_config(), name, error) : NULL;
    if (!space.processor)
        return NULL;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!by_processor)
        by_processor = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(by_processor, space.processor))
        g_hash_table_insert(by_processor, pail_unconst(space.processor), g_memdup2(&space, sizeof space));
    return g_hash_table_lookup(by_processor, space.processor);
}

const PailColorSpace *pail_color_space_find(const char *name, const char *const *plugin_folders,
                                            GError **error)
{
    static const char *const data_names[] = {"", "raw", "non-color", "data", NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (g_strv_contains(data_names, lower))
        return &pail_color_space_linear;
    const PailRgbSpace *rgb = pail_rgb_space_find(name);
    const PailColorSpace *space =
        rgb ? pail_color_space_of_rgb(rgb) : find_in_config(name, plugin_folders, error);
    g_prefix_error(error, "the colour space \"%s\" is unknown: ", name);
    return space;
}
