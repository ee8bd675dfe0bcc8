/* Builds an ICC profile with Little CMS. */
#include "profile.h"

#include <lcms2.h>
#include <string.h>

static void describe(cmsHPROFILE profile, float gamma)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *text =
        g_strconcat("sRGB primaries, gamma ", g_ascii_formatd(number, sizeof number, "%.3g", gamma), NULL);
    cmsMLU *description = cmsMLUalloc(NULL, 1);
    cmsMLUsetASCII(description, "en", "US", text);
    cmsWriteTag(profile, cmsSigProfileDescriptionTag, description);
    cmsMLUfree(description);
}

/* The header's date would make the same picture a different file each second. */
static void fix_date(cmsICCHeader *header)
{
    header->date = (cmsDateTimeNumber){GUINT16_TO_BE(2000), GUINT16_TO_BE(1), GUINT16_TO_BE(1), 0, 0, 0};
}

/* Closes the profile. */
static GBytes *serialise(cmsHPROFILE profile)
{
    cmsUInt32Number size = 0;
    cmsSaveProfileToMem(profile, NULL, &size);
    void *bytes = g_malloc0(MAX(size, sizeof(cmsICCHeader)));
    cmsSaveProfileToMem(profile, bytes, &size);
    cmsCloseProfile(profile);
    fix_date(bytes);
    return g_bytes_new_take(bytes, size);
}

GBytes *pail_icc_profile_new(float gamma)
{
    static const cmsCIExyY white = {0.3127, 0.3290, 1};
    static const cmsCIExyYTRIPLE primaries = {{0.64, 0.33, 1}, {0.30, 0.60, 1}, {0.15, 0.06, 1}};
    if (!(gamma > 0.01f && gamma < 100))
        return NULL;

    cmsToneCurve *curve = cmsBuildGamma(NULL, gamma);
    cmsHPROFILE profile = cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    if (!profile)
        return NULL;
    describe(profile, gamma);
    return serialise(profile);
}

GBytes *pail_icc_profile_new_srgb(void)
{
    cmsHPROFILE profile = cmsCreate_sRGBProfile();
    return profile ? serialise(profile) : NULL;
}
