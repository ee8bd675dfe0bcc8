/* A table says where each property lies in a PailShotInfo. */
#include "model/shot.h"

#include <math.h>
#include <string.h>

#include "base/assert.h"

#define FILM_WIDTH 36.0
enum { MOST_SAMPLES_ALONG = 32 };

typedef struct {
    size_t offset;
    enum { REAL, WHOLE, FLAG } type;
} Member;

#define AT(member, type)                                                                                     \
    {                                                                                                        \
        offsetof(PailShotInfo, member), type                                                                 \
    }
static const struct Entry {
    const char *name;
    int count;
    Member members[4];
} entries[] = {
    {"Format", 3, {AT(width, WHOLE), AT(height, WHOLE), AT(pixel_aspect, REAL)}},
    {"ScreenWindow",
     4,
     {AT(screen_window[0], REAL), AT(screen_window[1], REAL), AT(screen_window[2], REAL),
      AT(screen_window[3], REAL)}},
    {"Clipping", 2, {AT(near_clip, REAL), AT(far_clip, REAL)}},
    {"DepthOfField", 3, {AT(f_stop, REAL), AT(focal_length, REAL), AT(focal_distance, REAL)}},
    {"PixelSamples", 2, {AT(x_samples, WHOLE), AT(y_samples, WHOLE)}},
    {"fov", 1, {AT(field_of_view, REAL)}},
    {"bounce", 1, {AT(bounces_diffuse, FLAG)}},
    {"samples", 1, {AT(path_samples, WHOLE)}},
    {"denoise", 1, {AT(denoise, FLAG)}},
    {"FrameAspectRatio", 0, {{0}}},
};

static const struct Entry *find_entry(const char *name)
{
    const struct Entry *entry = entries;
    while (!g_str_equal(entry->name, name)) {
        entry++;
        pail_assert(entry < entries + G_N_ELEMENTS(entries));
    }
    return entry;
}

void pail_shot_apply(PailShotInfo *shot, const GArray *properties)
{
    PAIL_FOR_EACH_PROPERTY (property, properties) {
        const struct Entry *entry = property->kind == PAIL_PROPERTY_SHOT ? find_entry(property->name) : NULL;
        for (int i = 0; entry && i < entry->count; i++) {
            void *member = (char *)shot + entry->members[i].offset;
            float value = i < property->count ? property->floats[i] : 0;
            if (entry->members[i].type == REAL)
                *(float *)member = value;
            else if (entry->members[i].type == WHOLE)
                *(int *)member = (int)fmin(fmax(value, 1), G_MAXINT / 2);
            else
                *(bool *)member = value != 0;
        }
        if (entry && g_str_equal(entry->name, "fov"))
            shot->perspective = shot->field_of_view > 0;
    }
}

void pail_shot_read(const PailShotInfo *shot, PailProperty *property)
{
    const struct Entry *entry = find_entry(property->name);
    property->count = entry->count;
    for (int i = 0; i < entry->count; i++) {
        const void *member = (const char *)shot + entry->members[i].offset;
        property->floats[i] = entry->members[i].type == REAL    ? *(const float *)member
                              : entry->members[i].type == WHOLE ? (float)*(const int *)member
                                                                : (float)*(const bool *)member;
    }
    if (g_str_equal(entry->name, "FrameAspectRatio"))
        property->floats[property->count++] = (float)shot->width * shot->pixel_aspect / (float)shot->height;
    else if (g_str_equal(entry->name, "fov") && !shot->perspective)
        property->floats[0] = 0;
    else if (g_str_equal(entry->name, "DepthOfField") && shot->f_stop == 0)
        property->count = 0;
}

static void state(GArray *properties, const PailShotInfo *shot, const char *name)
{
    PailProperty property = {PAIL_PROPERTY_SHOT, "", .name = name};
    pail_shot_read(shot, &property);
    pail_properties_put(properties, property);
}

void pail_shot_state(GArray *properties, const PailShotInfo *base, const PailShotInfo *wanted)
{
    pail_properties_remove(properties, PAIL_PROPERTY_SHOT, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        PailProperty was = {.name = entries[i].name}, is = was;
        pail_shot_read(base, &was);
        pail_shot_read(wanted, &is);
        if (!pail_property_equal(&was, &is))
            state(properties, wanted, entries[i].name);
    }
    /* A scene may give either of these or leave it to follow the other, so a new shape states all. */
    if (pail_properties_find(properties, PAIL_PROPERTY_SHOT, "", "FrameAspectRatio"))
        state(properties, wanted, "ScreenWindow");
    if (pail_properties_find(properties, PAIL_PROPERTY_SHOT, "", "samples"))
        state(properties, wanted, "bounce");
}

/* ---- In a photographer's terms */

static double half_of_longer_side(const PailShotInfo *shot)
{
    const float *window = shot->screen_window;
    return fmaxf(fabsf(window[1] - window[0]), fabsf(window[3] - window[2])) / 2;
}

double pail_shot_focal_length(const PailShotInfo *shot)
{
    return FILM_WIDTH / 2 / (tan(shot->field_of_view * G_PI / 360) * half_of_longer_side(shot));
}

void pail_shot_set_focal_length(PailShotInfo *shot, double millimetres)
{
    shot->focal_length *= (float)(millimetres / pail_shot_focal_length(shot));
    shot->field_of_view =
        (float)(atan(FILM_WIDTH / 2 / millimetres / half_of_longer_side(shot)) * 360 / G_PI);
}

void pail_shot_set_f_stop(PailShotInfo *shot, double f_stop)
{
    if (shot->f_stop == 0)
        shot->focal_length =
            shot->perspective ? (float)round(10 * pail_shot_focal_length(shot)) / 10000 : 0.05f;
    shot->f_stop = (float)f_stop;
}

void pail_shot_set_size(PailShotInfo *shot, int width, int height)
{
    bool same_shape = (gint64)width * shot->height == (gint64)height * shot->width;
    double half = half_of_longer_side(shot), aspect = width * (double)shot->pixel_aspect / height;
    shot->width = width;
    shot->height = height;
    for (int axis = 0; axis < 2 && !same_shape; axis++) {
        float *edges = shot->screen_window + 2 * axis;
        double middle = (edges[0] + edges[1]) / 2;
        double reach = copysign(half * MIN(axis == 0 ? aspect : 1 / aspect, 1), edges[1] - edges[0]);
        edges[0] = (float)(middle - reach);
        edges[1] = (float)(middle + reach);
    }
}

static bool takes_paths(const PailShotInfo *shot)
{
    return shot->casts_camera_rays || shot->bounces_diffuse;
}

int pail_shot_samples(const PailShotInfo *shot)
{
    return takes_paths(shot) ? shot->path_samples : shot->x_samples * shot->y_samples;
}

void pail_shot_set_samples(PailShotInfo *shot, int samples)
{
    if (takes_paths(shot))
        shot->path_samples = CLAMP(samples, 1, PAIL_MAX_PATH_SAMPLES);
    else if (samples != pail_shot_samples(shot))
        shot->x_samples = shot->y_samples = (int)CLAMP(round(sqrt(samples)), 1, MOST_SAMPLES_ALONG);
}
