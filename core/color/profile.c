/* Builds the profiles with Little CMS. */
#include "color/profile.h"

#include <lcms2.h>

#define D65 0.3127, 0.3290
#define ACES_WHITE 0.32168, 0.33767
#define P3_PRIMARIES 0.680, 0.320, 0.265, 0.690, 0.150, 0.060, D65
#define REC2020_PRIMARIES 0.708, 0.292, 0.170, 0.797, 0.131, 0.046, D65

static const struct {
    const char *names[6];
    PailRgbSpace space;
} known_spaces[] = {
    {{"sRGB", "sRGB - Texture", "sRGB - Display", "srgb_tx"}, {{PAIL_REC709_PRIMARIES}, PAIL_SRGB_CURVE}},
    {{"Linear", "Linear Rec.709", "Linear BT.709", "Linear Rec.709 (sRGB)", "lin_rec709"},
     {{PAIL_REC709_PRIMARIES}, 1}},
    {{"Rec.1886", "Rec.1886 Rec.709 - Display"}, {{PAIL_REC709_PRIMARIES}, 2.4f}},
    {{"Display P3", "Display P3 - Display"}, {{P3_PRIMARIES}, PAIL_SRGB_CURVE}},
    {{"P3-D65", "P3-D65 - Display"}, {{P3_PRIMARIES}, 2.6f}},
    {{"Linear DCI-P3 D65", "Linear P3-D65"}, {{P3_PRIMARIES}, 1}},
    {{"Rec.2020", "Rec.1886 Rec.2020 - Display"}, {{REC2020_PRIMARIES}, 2.4f}},
    {{"Linear Rec.2020"}, {{REC2020_PRIMARIES}, 1}},
    {{"ACEScg", "Linear ACEScg"}, {{0.713, 0.293, 0.165, 0.830, 0.128, 0.044, ACES_WHITE}, 1}},
    {{"ACES2065-1", "Linear ACES"}, {{0.7347, 0.2653, 0, 1, 0.0001, -0.077, ACES_WHITE}, 1}},
    {{"Linear FilmLight E-Gamut"}, {{0.8, 0.3177, 0.18, 0.9, 0.065, -0.0805, D65}, 1}},
};

const PailRgbSpace *pail_rgb_space_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_spaces); i++)
        for (const char *const *known = known_spaces[i].names; *known; known++)
            if (g_ascii_strcasecmp(name, *known) == 0)
                return &known_spaces[i].space;
    return NULL;
}

bool pail_rgb_space_is_rec709(const PailRgbSpace *space)
{
    static const double srgb[] = {PAIL_REC709_PRIMARIES};
    for (size_t i = 0; i < G_N_ELEMENTS(srgb); i++)
        if (space->chromaticities[i] != srgb[i])
            return false;
    return true;
}

static void describe(cmsHPROFILE profile, const PailRgbSpace *space)
{
    char gamma[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(gamma, sizeof gamma, "%.3g", space->gamma);
    bool is_power = space->gamma != PAIL_SRGB_CURVE;
    g_autofree char *text =
        g_strconcat(pail_rgb_space_is_rec709(space) ? "sRGB" : "Wide-gamut", " primaries, ",
                    is_power ? "gamma " : "sRGB curve", is_power ? gamma : "", NULL);
    cmsMLU *description = cmsMLUalloc(NULL, 1);
    cmsMLUsetASCII(description, "en", "US", text);
    cmsWriteTag(profile, cmsSigProfileDescriptionTag, description);
    cmsMLUfree(description);
}

static cmsHPROFILE create(const PailRgbSpace *space)
{
    enum { IEC_61966_2_1 = 4 };
    static const double srgb_curve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    if (space->gamma == PAIL_SRGB_CURVE && pail_rgb_space_is_rec709(space))
        return cmsCreate_sRGBProfile();
    if (space->gamma != PAIL_SRGB_CURVE && !(space->gamma > 0.01f && space->gamma < 100))
        return NULL;
    const double *xy = space->chromaticities;
    cmsToneCurve *curve = space->gamma == PAIL_SRGB_CURVE
                              ? cmsBuildParametricToneCurve(NULL, IEC_61966_2_1, srgb_curve)
                              : cmsBuildGamma(NULL, space->gamma);
    cmsCIExyYTRIPLE primaries = {{xy[0], xy[1], 1}, {xy[2], xy[3], 1}, {xy[4], xy[5], 1}};
    cmsHPROFILE profile = cmsCreateRGBProfile(&(cmsCIExyY){xy[6], xy[7], 1}, &primaries,
                                              (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    if (profile)
        describe(profile, space);
    return profile;
}

/* The header's date would make the same picture a different file each second. */
static void fix_date(cmsICCHeader *header)
{
    header->date = (cmsDateTimeNumber){GUINT16_TO_BE(2000), GUINT16_TO_BE(1), GUINT16_TO_BE(1), 0, 0, 0};
}

GBytes *pail_icc_profile_new(const PailRgbSpace *space)
{
    cmsHPROFILE profile = create(space);
    if (!profile)
        return NULL;
    cmsUInt32Number size = 0;
    cmsSaveProfileToMem(profile, NULL, &size);
    void *bytes = g_malloc0(MAX(size, sizeof(cmsICCHeader)));
    cmsSaveProfileToMem(profile, bytes, &size);
    cmsCloseProfile(profile);
    fix_date(bytes);
    return g_bytes_new_take(bytes, size);
}
