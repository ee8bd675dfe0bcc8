/* After lines of free text and one that starts with TILT=, a file is a list of numbers: thirteen that
 * describe the luminaire, the vertical angles, the horizontal angles, and for each of those the candelas at
 * every vertical one. */
#include "texture/ies.h"

#include <string.h>

enum { VERTICAL_COUNT = 3, HORIZONTAL_COUNT = 4, PHOTOMETRIC_TYPE = 5, HEADER_LENGTH = 13 };
enum { TYPE_C = 1 };

#define SEPARATORS " \t\r\n\f\v,"

typedef struct {
    const char *start, *at, *end;
} Text;

typedef struct {
    float *degrees;
    int count;
} Angles;

struct PailIesProfile {
    Angles vertical, horizontal;
    float *candelas;
    float peak;
};

void pail_ies_profile_free(PailIesProfile *profile)
{
    g_free(profile->vertical.degrees);
    g_free(profile->horizontal.degrees);
    g_free(profile->candelas);
    g_free(profile);
}

/* ---- Parsing */

static int line_number(const Text *text)
{
    int line = 1;
    for (const char *at = text->start; at < text->at; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return line;
}

/* Skips them if `numbers` is NULL. DOS ends a file with 0x1a. */
static bool read_numbers(Text *text, const char *what, int count, float *numbers, GError **error)
{
    for (int i = 0; i < count; i++) {
        text->at += strspn(text->at, SEPARATORS);
        if (text->at == text->end || *text->at == 0x1a)
            return pail_fail(error, "the IES file is cut short in its %s", what);
        char *after;
        double number = g_ascii_strtod(text->at, &after);
        if (after == text->at || !strchr(SEPARATORS "\x1a", *after) || !(fabs(number) < 1e30))
            return pail_fail(error, "line %d of the IES file has something other than a number in its %s",
                             line_number(text), what);
        text->at = after;
        if (numbers)
            numbers[i] = (float)number;
    }
    return true;
}

static bool check_count(float count, const char *what, GError **error)
{
    return (count >= 1 && count <= PAIL_IES_MAX_ANGLES && count == floorf(count)) ||
           pail_fail(error, "the IES file has %g %s angles; the limits are 1 and %d", count, what,
                     PAIL_IES_MAX_ANGLES);
}

/* Tilt data only scales a lamp as a whole, by how it is mounted. */
static bool skip_to_numbers(Text *text, GError **error)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^(?:\\xef\\xbb\\xbf)?[ \\t]*TILT[ \\t]*=[ \\t]*(INCLUDE\\b)?[^\\r\\n]*",
                    G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end, included = -1;
    if (!g_regex_match_full(regex, text->start, text->end - text->start, 0, 0, &match, NULL))
        return pail_fail(error, "it is not an IES file: no line starts with TILT=");
    g_match_info_fetch_pos(match, 0, NULL, &end);
    g_match_info_fetch_pos(match, 1, &included, NULL);
    text->at += end;
    float tilt[2];
    return included < 0 ||
           (read_numbers(text, "tilt data", 2, tilt, error) && check_count(tilt[1], "tilt", error) &&
            read_numbers(text, "tilt data", 2 * (int)tilt[1], NULL, error));
}

static bool read_angles(Text *text, const char *what, float count, float most, Angles *angles, GError **error)
{
    g_autofree char *name = g_strconcat(what, " angles", NULL);
    if (!check_count(count, what, error))
        return false;
    *angles = (Angles){g_new(float, (int)count), (int)count};
    if (!read_numbers(text, name, angles->count, angles->degrees, error))
        return false;
    for (int i = 0; i < angles->count; i++)
        if (angles->degrees[i] < (i > 0 ? angles->degrees[i - 1] : 0) || angles->degrees[i] > most)
            return pail_fail(error, "the %s of the IES file do not ascend within 0 and %g: one is %g", name,
                             most, angles->degrees[i]);
    return true;
}

static bool read_profile(Text *text, PailIesProfile *profile, GError **error)
{
    float header[HEADER_LENGTH];
    if (!skip_to_numbers(text, error) || !read_numbers(text, "header", HEADER_LENGTH, header, error))
        return false;
    if (header[PHOTOMETRIC_TYPE] != TYPE_C)
        return pail_fail(error, "the IES file has photometric type %g; Pail reads type C, which is 1",
                         header[PHOTOMETRIC_TYPE]);
    if (!read_angles(text, "vertical", header[VERTICAL_COUNT], 180, &profile->vertical, error) ||
        !read_angles(text, "horizontal", header[HORIZONTAL_COUNT], 360, &profile->horizontal, error))
        return false;
    if (profile->vertical.count == 1)
        return pail_fail(error, "the IES file has only one vertical angle");
    int count = profile->vertical.count * profile->horizontal.count;
    if (count > text->end - text->at)
        return pail_fail(error, "the IES file is cut short in its candelas");
    profile->candelas = g_new(float, count);
    if (!read_numbers(text, "candelas", count, profile->candelas, error))
        return false;
    for (int i = 0; i < count; i++)
        profile->peak = pail_max(profile->candelas[i], profile->peak);
    return profile->peak > 0 || pail_fail(error, "the IES file gives no light in any direction");
}

PailIesProfile *pail_ies_parse(const char *text, size_t length, GError **error)
{
    if (memchr(text, 0, length)) {
        (void)pail_fail(error, "the IES file is UTF-16 or binary; save it as UTF-8 text");
        return NULL;
    }
    g_autoptr(PailIesProfile) profile = g_new0(PailIesProfile, 1);
    return read_profile(&(Text){text, text, text + length}, profile, error) ? g_steal_pointer(&profile)
                                                                            : NULL;
}

/* ---- The map */

/* Between two of a table's angles. */
typedef struct {
    int first, second;
    float blend;
} Span;

/* `degrees` lies within the angles. */
static Span locate(const Angles *angles, float degrees)
{
    int second = 1;
    while (second < angles->count - 1 && angles->degrees[second] < degrees)
        second++;
    float from = angles->degrees[second - 1], to = angles->degrees[second];
    return (Span){second - 1, second, pail_clamp((degrees - from) / (to - from), 0, 1)};
}

/* A table that ends at 90 or 180 degrees, or runs from 90 to 270, is mirrored to fill the circle. */
static Span locate_horizontally(const Angles *angles, float degrees)
{
    float first = angles->degrees[0], last = angles->degrees[angles->count - 1];
    if (angles->count == 1)
        return (Span){0};
    if (first == 90 && last == 270)
        degrees = degrees < 90 ? 180 - degrees : degrees > 270 ? 540 - degrees : degrees;
    if (last <= 180 && degrees > 180)
        degrees = 360 - degrees;
    if (last <= 90 && degrees > 90)
        degrees = 180 - degrees;
    if (last <= 180 || (degrees >= first && degrees <= last))
        return locate(angles, degrees);
    return (Span){angles->count - 1, 0, fmodf(degrees - last + 360, 360) / (first + 360 - last)};
}

static float intensity_at(const PailIesProfile *profile, int plane, Span vertical)
{
    const float *candelas = profile->candelas + (size_t)plane * profile->vertical.count;
    return pail_max(pail_lerp(candelas[vertical.first], candelas[vertical.second], vertical.blend), 0) /
           profile->peak;
}

PailImage *pail_ies_draw_map(const PailIesProfile *profile, int width, int height, GError **error)
{
    if (profile->horizontal.count == 1)
        width = 1;
    PailTextureInfo info = pail_texture_info_plain(width, height, 1, PAIL_TEXEL_FLOAT);
    info.kind = PAIL_TEXTURE_LATLONG;
    info.wrap[1] = PAIL_WRAP_CLAMP;
    PailImage *image = pail_image_new(&info, error);
    g_autofree Span *columns = g_new(Span, width);
    for (int x = 0; x < width; x++)
        columns[x] = locate_horizontally(&profile->horizontal,
                                         fmodf(((float)x + 0.5f) * 360 / (float)width + 180, 360));
    for (int y = 0; y < height && image; y++) {
        const Angles *vertical = &profile->vertical;
        float degrees = ((float)y + 0.5f) * 180 / (float)height,
              *row = (float *)pail_image_texel(image, 0, y);
        bool measured = degrees >= vertical->degrees[0] && degrees <= vertical->degrees[vertical->count - 1];
        Span span = locate(vertical, degrees);
        for (int x = 0; x < width; x++)
            row[x] = measured ? pail_lerp(intensity_at(profile, columns[x].first, span),
                                          intensity_at(profile, columns[x].second, span), columns[x].blend)
                              : 0;
    }
    return image;
}
