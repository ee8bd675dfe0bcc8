#include "paint/counters.h"

#include "paint/facts.h"

#include <glib/gi18n.h>
#include <string.h>

static const struct {
    const char *key, *label;
} labels[] = {
    {"samples_taken", N_("Samples taken")},
    {"samples_if_widened", N_("Samples without the overlap cache")},
    {"samples_covered", N_("Samples covered")},
    {"strip_bytes", N_("Strips borrowed")},
    {"filter_seconds", N_("Pixel filter")},
    {"pieces_split", N_("Pieces split")},
    {"pieces_culled", N_("Pieces culled")},
    {"grids_diced", N_("Grids diced")},
    {"grids_shaded", N_("Grids shaded")},
    {"points_diced", N_("Points diced")},
    {"points_shaded", N_("Points shaded")},
    {"points_unshaded", N_("Points displaced in vain")},
    {"micropolygons", N_("Micropolygons")},
    {"hits_sorted", N_("Transparent hits sorted")},
    {"geometry.shapes_prepared", N_("Shapes prepared")},
    {"rays.count", N_("Rays")},
    {"rays.hits", N_("Rays that hit")},
    {"rays.box_tests", N_("Box tests")},
    {"rays.primitive_tests", N_("Primitive tests")},
    {"rays.cached", N_("Paths ended in the radiance cache")},
    {"rays.lane_share", N_("Vector lanes in use")},
    {"rays.shapes_built", N_("Meshes built for rays")},
    {"rays.top_levels_built", N_("Top levels built for rays")},
    {"rays.build_seconds", N_("Building for rays")},

    {"shading_rate", N_("Shading rate")},
    {"paths_per_pixel", N_("Paths per pixel")},
    {"displacement_bound", N_("Displacement bound")},
    {"displacement", N_("Largest displacement")},
};

const char *pail_counter_label(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (g_str_equal(labels[i].key, key))
            return _(labels[i].label);
    return key;
}

char *pail_counter_format(PailCounter counter)
{
    if (g_str_has_suffix(counter.name, "bytes") && counter.value > 0)
        return g_format_size((guint64)counter.value);
    if (g_str_has_suffix(counter.name, "seconds"))
        return pail_format_seconds(counter.value);
    if (g_str_has_suffix(counter.name, "share"))
        return pail_format_share(counter.value);
    return pail_format_count(counter.value);
}

char *pail_setting_format(PailCounter setting)
{
    static const char prefix[] = "parameters.";
    if (g_str_has_prefix(setting.name, prefix))
        return g_strdup_printf(_("Parameter “%s” %g"), setting.name + strlen(prefix), setting.value);
    return g_strdup_printf("%s %.*g", pail_counter_label(setting.name), setting.value < 100 ? 3 : 6,
                           setting.value);
}
