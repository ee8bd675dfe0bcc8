/* Culling: how often each bucket's samples were drawn over, and which objects that is due to; or one level of
 * the occlusion trees by the depth that its nodes store, with the bounds that they hid. */
#include "paint/overlay_private.h"

#include <glib/gi18n.h>
#include <math.h>

static const PailColor open_color = {0.10, 0.10, 0.12};
static const PailColor culled_color = {0.96, 0.38, 0.32};
static const PailColor transparent_color = {0.55, 0.9, 1.0};
static const PailColor loose_color = {0.34, 0.89, 0.54};

enum {
    MAX_NAMED = 3,
    MAX_PROBED = 1024,
    MAX_LEVELS = 17,
    MIN_NODE_SIZE = 3,
    MIN_RULED_SIZE = 10,
    MIN_LABELLED_SIZE = 44
};

int pail_overlay_deepest_level(const PailViewPicture *picture)
{
    int count = 1;
    for (guint i = 0; i < picture->records->len; i += picture->records->len / 64 + 1)
        count = MAX(count, ((const PailBucketRecord *)picture->records->pdata[i])->occlusion_level_count);
    return MIN(count, MAX_LEVELS) - 1;
}

/* ---- Overdraw */

bool pail_overlay_shows_overdraw(const PailViewPicture *picture, const PailViewOptions *options)
{
    return options->show_overdraw && pail_picture_counter(picture, "samples_covered") > 0;
}

static double overdraw_of(const PailBucketRecord *record)
{
    return pail_record_counter(record, "samples_covered") /
           MAX(pail_record_counter(record, "samples_taken"), 1);
}

static PailScale find_overdraw_scale(const PailViewPicture *picture)
{
    const double least = 4; /* so that a picture with nothing wrong stays dark */
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < picture->records->len; i += picture->records->len / MAX_PROBED + 1)
        g_array_append_vals(values, &(double){overdraw_of(picture->records->pdata[i])}, 1);
    double high = fmax(pail_percentile(values, 0.99), least);
    return (PailScale){0, pail_round_scale(high, high / 4, ceil)};
}

static void draw_overdraw(const PailPen *pen, const PailBucketRecord *record)
{
    PailArea area = pail_area_from_rect(record->rect);
    double position = overdraw_of(record) / pen->painter->scale.high;
    pail_pen_fill(pen, area, pail_palette_color(PAIL_PALETTE_HEAT, position), 1);
    if ((area.x1 - area.x0) * pen->zoom >= MIN_LABELLED_SIZE) {
        char text[32];
        g_snprintf(text, sizeof text, "%.1f×", overdraw_of(record));
        pail_pen_label(pen, area, text, position > 0.6 ? PAIL_BLACK : PAIL_WHITE);
    }
}

/* Outlines the buckets where it matters, and names it in the worst. Each kind keeps to its own `place` there.
 */
static void draw_overdraw_cause(const PailPen *pen, const PailFrameCost *cost, PailColor color, float place)
{
    const PailCostPatch *worst = cost->patches;
    for (int i = 0; i < cost->patch_count; i++)
        worst = cost->patches[i].amount > worst->amount ? &cost->patches[i] : worst;
    float inset = (float)(4 * place / pen->zoom);
    for (int i = 0; i < cost->patch_count; i++) {
        PailArea area = pail_area_from_rect(cost->patches[i].rect);
        if (cost->patches[i].amount > worst->amount / 10 && pail_areas_touch(area, pen->visible))
            pail_pen_outline(pen,
                             (PailArea){area.x0 + inset, area.y0 + inset, area.x1 - inset, area.y1 - inset},
                             color, 1);
    }
    if (cost->patch_count > 0)
        pail_tag_draw(pen->cairo, (worst->rect.x0 + worst->rect.x1) / 2.0 * pen->zoom,
                      (worst->rect.y0 + place * (float)pail_rect_height(worst->rect)) * pen->zoom,
                      *cost->name ? cost->name : _("Unnamed"), color);
}

static void draw_overdraw_causes(const PailPen *pen)
{
    if (!pail_overlay_shows_overdraw(pen->picture, &pen->painter->options))
        return;
    int count;
    const PailFrameCost *costs = pail_picture_costs_of_kind(pen->picture, PAIL_COST_TRANSPARENCY, &count);
    for (int i = MIN(count, MAX_NAMED); i-- > 0;)
        draw_overdraw_cause(pen, &costs[i], transparent_color, 0.2f);
    costs = pail_picture_costs_of_kind(pen->picture, PAIL_COST_LOOSE_BOUND, &count);
    for (int i = MIN(count, MAX_NAMED); i-- > 0;)
        draw_overdraw_cause(pen, &costs[i], loose_color, 0.8f);
}

static void fill_overdraw_legend(const PailViewPicture *picture, PailLegend *legend)
{
    g_strlcpy(legend->title, _("Overdraw"), sizeof legend->title);
    g_autofree char *high_label = g_strdup_printf("≥ %g×", find_overdraw_scale(picture).high);
    pail_legend_set_scale(legend, PAIL_PALETTE_HEAT, "0", high_label);
    pail_legend_add(legend, _("Transparency"), transparent_color, PAIL_SWATCH_OUTLINE);
    pail_legend_add(legend, _("Loose displacement bound"), loose_color, PAIL_SWATCH_OUTLINE);
}

/* ---- The trees */

/* From the leaves, so that a depth keeps its colour at every level. */
static PailScale find_depth_scale(const PailViewPicture *picture)
{
    g_autoptr(GArray) depths = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < picture->records->len; i += picture->records->len / MAX_PROBED + 1) {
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
    if (size >= MIN_RULED_SIZE)
        pail_pen_rule(pen, area, covered ? PAIL_BLACK : PAIL_WHITE, 0.18);
    if (covered && size >= MIN_LABELLED_SIZE) {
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

static void draw_tree(const PailPen *pen, const PailBucketRecord *record)
{
    /* Nodes too small to see give way to their parents. */
    int index = MIN(pen->painter->options.occlusion_level, record->occlusion_level_count - 1);
    while (index > 0 && record->occlusion_levels[index].node_width * pen->zoom < MIN_NODE_SIZE)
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
}

static void draw_culled(const PailPen *pen, const PailBucketRecord *record)
{
    PailArea tile = record->sampled;
    /* Where a bucket is tiny, one bound says as much as dozens. */
    double size = (tile.x1 - tile.x0) * pen->zoom;
    int count = MIN(record->culled_count, (int)(size * size / 200) + 1);
    for (int i = 0; i < count; i++) {
        PailArea bound = clip(record->culled[i], tile);
        if (shows(pen, bound))
            pail_pen_outline(pen, bound, culled_color, CLAMP(size / 100, 0.35, 0.9));
    }
}

static void fill_depth_legend(const PailViewPicture *picture, const PailViewOptions *options,
                              PailLegend *legend)
{
    PailScale scale = find_depth_scale(picture);
    g_snprintf(legend->title, sizeof legend->title, _("Farthest depth at level %d"),
               MIN(options->occlusion_level, pail_overlay_deepest_level(picture)));
    g_autofree char *low_label = g_strdup_printf("≥ %.4g", scale.high);
    g_autofree char *high_label = g_strdup_printf("%.4g", scale.low);
    pail_legend_set_scale(legend, PAIL_PALETTE_DEPTH, low_label, high_label);
    pail_legend_add(legend, _("Not fully covered"), open_color, PAIL_SWATCH_FILL);
    if (options->show_culled)
        pail_legend_add(legend, _("Culled bound"), culled_color, PAIL_SWATCH_OUTLINE);
}

/* ---- The whole */

static PailScale find_scale(const PailViewPicture *picture, const PailViewOptions *options)
{
    return pail_overlay_shows_overdraw(picture, options) ? find_overdraw_scale(picture)
                                                         : find_depth_scale(picture);
}

static void draw_record(const PailPen *pen, const PailBucketRecord *record)
{
    const PailViewOptions *options = &pen->painter->options;
    if (record->occlusion_level_count == 0)
        return;
    if (pail_overlay_shows_overdraw(pen->picture, options)) {
        draw_overdraw(pen, record);
        return;
    }
    draw_tree(pen, record);
    if (options->show_culled)
        draw_culled(pen, record);
}

static void fill_legend(const PailViewPicture *picture, const PailViewOptions *options, PailLegend *legend)
{
    if (pail_overlay_shows_overdraw(picture, options))
        fill_overdraw_legend(picture, legend);
    else
        fill_depth_legend(picture, options, legend);
}

static void add_facts(GArray *facts, const PailViewPicture *picture, const PailViewOptions *options)
{
    double covered = pail_picture_counter(picture, "samples_covered");
    if (covered > 0)
        pail_facts_add(
            facts, _("Overdraw"),
            g_strdup_printf("%.2f×", covered / MAX(pail_picture_counter(picture, "samples_taken"), 1)), 0);
    pail_facts_add(facts, _("Pieces culled"),
                   pail_format_count(pail_picture_counter(picture, "pieces_culled")), 0);
    pail_facts_add(facts, _("Grids diced"), pail_format_count(pail_picture_counter(picture, "grids_diced")),
                   0);
    pail_facts_add(facts, _("Grids shaded"), pail_format_count(pail_picture_counter(picture, "grids_shaded")),
                   0);
    if (pail_overlay_shows_overdraw(picture, options))
        return;

    double queries[MAX_LEVELS] = {0}, most = 0;
    for (guint i = 0; i < picture->records->len; i++) {
        const PailBucketRecord *record = picture->records->pdata[i];
        for (int level = 0; level < MIN(record->occlusion_level_count, MAX_LEVELS); level++) {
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
    .description = N_(
        "Whatever lies behind an opaque surface is culled. Overdraw is how often a sample is covered all the "
        "same."),
    .feature = PAIL_FEATURE_OCCLUSION,
    .scale = find_scale,
    .draw_record = draw_record,
    .draw_above = draw_overdraw_causes,
    .legend = fill_legend,
    .add_facts = add_facts,
};
