/* The occlusion trees: one level's nodes by the depth that they store, and the bounds that they hid. */
#include "paint/overlay_private.h"

#include <glib/gi18n.h>
#include <math.h>

static const PailColor open_color = {0.10, 0.10, 0.12};
static const PailColor culled_color = {0.96, 0.38, 0.32};

enum {
    MOST_PROBED = 1024,
    MOST_LEVELS = 17,
    LEAST_NODE_SIZE = 3,
    LEAST_RULED_SIZE = 10,
    LEAST_LABELLED_SIZE = 44
};

int pail_overlay_deepest_level(const PailViewPicture *picture)
{
    int count = 1;
    for (guint i = 0; i < picture->records->len; i += picture->records->len / 64 + 1)
        count = MAX(count, ((const PailBucketRecord *)picture->records->pdata[i])->occlusion_level_count);
    return MIN(count, MOST_LEVELS) - 1;
}

/* From the leaves, so that a depth keeps its colour at every level. */
static PailScale find_scale(const PailViewPicture *picture, G_GNUC_UNUSED const PailViewOptions *options)
{
    g_autoptr(GArray) depths = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < picture->records->len; i += picture->records->len / MOST_PROBED + 1) {
        const PailBucketRecord *record = picture->records->pdata[i];
        if (record->occlusion_level_count == 0)
            continue;
        const PailOcclusionLevel *leaves = &record->occlusion_levels[record->occlusion_level_count - 1];
        double depth = leaves->depths[leaves->rows / 2 * leaves->columns + leaves->columns / 2];
        if (pail_depth_is_surface(depth))
            g_array_append_val(depths, depth);
    }
    double low = pail_percentile(depths, 0.01), high = pail_percentile(depths, 0.97);
    double step = MAX(high - low, 0.01 * fabs(high)) / 10;
    return (PailScale){pail_round_scale(low, step, floor), pail_round_scale(high + step / 2, step, ceil)};
}

static void draw_node(const PailPen *pen, PailArea area, float depth)
{
    PailScale scale = pen->painter->scale;
    double nearness = (scale.high - depth) / (scale.high - scale.low);
    bool covered = pail_depth_is_surface(depth);
    double size = (area.x1 - area.x0) * pen->zoom;
    pail_pen_fill(pen, area, covered ? pail_palette_color(PAIL_PALETTE_DEPTH, nearness) : open_color, 1);
    if (size >= LEAST_RULED_SIZE)
        pail_pen_rule(pen, area, covered ? PAIL_BLACK : PAIL_WHITE, 0.18);
    if (covered && size >= LEAST_LABELLED_SIZE) {
        char text[32];
        g_snprintf(text, sizeof text, "%.4g", depth);
        pail_pen_label(pen, area, text, nearness > 0.55 ? PAIL_BLACK : PAIL_WHITE);
    }
}

static PailArea clip(PailArea area, PailArea limit)
{
    return (PailArea){MAX(area.x0, limit.x0), MAX(area.y0, limit.y0), MIN(area.x1, limit.x1),
                      MIN(area.y1, limit.y1)};
}

static bool shows(const PailPen *pen, PailArea area)
{
    return area.x1 > area.x0 && area.y1 > area.y0 && pail_areas_touch(area, pen->visible);
}

static void draw_record(const PailPen *pen, const PailBucketRecord *record)
{
    if (record->occlusion_level_count == 0)
        return;
    /* Nodes too small to see give way to their parents. */
    int index = MIN(pen->painter->options.occlusion_level, record->occlusion_level_count - 1);
    while (index > 0 && record->occlusion_levels[index].node_width * pen->zoom < LEAST_NODE_SIZE)
        index--;
    const PailOcclusionLevel *level = &record->occlusion_levels[index];
    PailArea tile = record->sampled;

    for (int row = 0; row < level->rows; row++) {
        for (int column = 0; column < level->columns; column++) {
            float x = tile.x0 + column * level->node_width, y = tile.y0 + row * level->node_height;
            PailArea node = clip((PailArea){x, y, x + level->node_width, y + level->node_height}, tile);
            if (shows(pen, node))
                draw_node(pen, node, level->depths[row * level->columns + column]);
        }
    }

    if (!pen->painter->options.show_culled)
        return;
    /* Where a bucket is tiny, one bound says as much as dozens. */
    double size = (tile.x1 - tile.x0) * pen->zoom;
    int count = MIN(record->culled_count, (int)(size * size / 200) + 1);
    for (int i = 0; i < count; i++) {
        PailArea bound = clip(record->culled[i], tile);
        if (shows(pen, bound))
            pail_pen_outline(pen, bound, culled_color, CLAMP(size / 100, 0.35, 0.9));
    }
}

static void fill_legend(const PailViewPicture *picture, const PailViewOptions *options, PailLegend *legend)
{
    PailScale scale = find_scale(picture, options);
    g_snprintf(legend->title, sizeof legend->title, _("Farthest depth at level %d"),
               MIN(options->occlusion_level, pail_overlay_deepest_level(picture)));
    legend->palette = PAIL_PALETTE_DEPTH;
    g_snprintf(legend->low, sizeof legend->low, "≥ %.4g", scale.high);
    g_snprintf(legend->high, sizeof legend->high, "%.4g", scale.low);
    pail_legend_add(legend, _("Not fully covered"), open_color, PAIL_SWATCH_FILL);
    if (options->show_culled)
        pail_legend_add(legend, _("Culled bound"), culled_color, PAIL_SWATCH_OUTLINE);
}

static void add_facts(GArray *facts, const PailViewPicture *picture,
                      G_GNUC_UNUSED const PailViewOptions *options)
{
    pail_facts_add(facts, _("Pieces culled"),
                   pail_format_count(pail_picture_counter(picture, "pieces_culled")), 0);
    pail_facts_add(facts, _("Grids diced"), pail_format_count(pail_picture_counter(picture, "grids_diced")),
                   0);
    pail_facts_add(facts, _("Grids shaded"), pail_format_count(pail_picture_counter(picture, "grids_shaded")),
                   0);

    double queries[MOST_LEVELS] = {0}, most = 0;
    for (guint i = 0; i < picture->records->len; i++) {
        const PailBucketRecord *record = picture->records->pdata[i];
        for (int level = 0; level < MIN(record->occlusion_level_count, MOST_LEVELS); level++) {
            queries[level] += record->occlusion_levels[level].queries;
            most = MAX(most, queries[level]);
        }
    }
    for (int level = 0; level <= pail_overlay_deepest_level(picture); level++) {
        g_autofree char *label = g_strdup_printf(_("Nodes visited at level %d"), level);
        pail_facts_add(facts, label, pail_format_count(queries[level]), queries[level] / most);
    }
}

const PailOverlay pail_occlusion_overlay = {
    .label = N_("Occlusion"),
    .description =
        N_("Each node stores the farthest opaque depth below it. Whatever lies behind that is culled."),
    .feature = PAIL_FEATURE_OCCLUSION,
    .scale = find_scale,
    .draw_record = draw_record,
    .legend = fill_legend,
    .add_facts = add_facts,
};
