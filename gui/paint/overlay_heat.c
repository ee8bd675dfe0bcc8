/* The two heat maps: time, and ray tests, per bucket. */
#include "paint/overlay_private.h"

#include <glib/gi18n.h>
#include <math.h>

enum { MAX_PROBED = 1024, MIN_RULED_SIZE = 12, MIN_LABELLED_SIZE = 56 };

double pail_overlay_seconds(const PailBucketRecord *record, const PailViewOptions *options)
{
    return options->stage == 0 ? pail_bucket_seconds(record) : record->stage_seconds[options->stage - 1];
}

/* A renderer that counts no tests has its rays shown instead. */
static double ray_tests(const PailBucketRecord *record, const PailViewOptions *options)
{
    if (pail_record_counter(record, "rays.box_tests") + pail_record_counter(record, "rays.primitive_tests") ==
        0)
        return pail_record_counter(record, "rays.count");
    double boxes =
        options->ray_tests == PAIL_RAY_TESTS_PRIMITIVE ? 0 : pail_record_counter(record, "rays.box_tests");
    double primitives =
        options->ray_tests == PAIL_RAY_TESTS_BOX ? 0 : pail_record_counter(record, "rays.primitive_tests");
    return boxes + primitives;
}

static double measure(const PailBucketRecord *record, const PailViewOptions *options)
{
    return options->overlay == PAIL_OVERLAY_TIMING ? pail_overlay_seconds(record, options)
                                                   : ray_tests(record, options);
}

static char *format_measure(double value, const PailViewOptions *options)
{
    return options->overlay == PAIL_OVERLAY_TIMING ? pail_format_seconds(value)
                                                   : pail_format_count(round(value));
}

/* A few buckets are slow only because the system ran something else; they must not darken the rest. */
static PailScale find_scale(const PailViewPicture *picture, const PailViewOptions *options)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < picture->records->len; i += picture->records->len / MAX_PROBED + 1) {
        double value = measure(picture->records->pdata[i], options);
        if (value > 0)
            g_array_append_val(values, value);
    }
    double high = pail_percentile(values, 0.97);
    return (PailScale){0, pail_round_scale(high, high / 5, ceil)};
}

static void draw_record(const PailPen *pen, const PailBucketRecord *record)
{
    const PailViewOptions *options = &pen->painter->options;
    PailArea area = pail_area_from_rect(record->rect);
    double value = measure(record, options);
    double position = value / pen->painter->scale.high;
    double size = pail_rect_width(record->rect) * pen->zoom;
    pail_pen_fill(pen, area, pail_palette_color(PAIL_PALETTE_HEAT, position), 1);
    if (size >= MIN_RULED_SIZE)
        pail_pen_rule(pen, area, PAIL_BLACK, 0.2);
    if (size >= MIN_LABELLED_SIZE) {
        g_autofree char *text = format_measure(value, options);
        pail_pen_label(pen, area, text, position > 0.6 ? PAIL_BLACK : PAIL_WHITE);
    }
}

bool pail_overlay_counts_tests(const PailViewPicture *picture)
{
    return pail_picture_counter(picture, "rays.box_tests") +
               pail_picture_counter(picture, "rays.primitive_tests") >
           0;
}

static void fill_legend(const PailViewPicture *picture, const PailViewOptions *options, PailLegend *legend)
{
    g_autofree char *high = format_measure(find_scale(picture, options).high, options);
    if (options->overlay == PAIL_OVERLAY_TIMING)
        g_snprintf(legend->title, sizeof legend->title, _("Time per bucket: %s"),
                   pail_stage_label(options->stage));
    else
        g_strlcpy(legend->title,
                  pail_overlay_counts_tests(picture) ? _("Ray tests per bucket") : _("Rays per bucket"),
                  sizeof legend->title);
    g_autofree char *high_label = g_strdup_printf("≥ %s", high);
    pail_legend_set_scale(legend, PAIL_PALETTE_HEAT, "0", high_label);
}

static void add_timing_facts(GArray *facts, const PailViewPicture *picture,
                             G_GNUC_UNUSED const PailViewOptions *options)
{
    double stages[PAIL_STAGE_COUNT];
    double total = pail_picture_sum_stages(picture, stages);
    pail_facts_add_stages(facts, stages, total);
}

static void add_ray_facts(GArray *facts, const PailViewPicture *picture,
                          G_GNUC_UNUSED const PailViewOptions *options)
{
    double rays = pail_picture_counter(picture, "rays.count");
    double boxes = pail_picture_counter(picture, "rays.box_tests");
    double primitives = pail_picture_counter(picture, "rays.primitive_tests");
    pail_facts_add(facts, _("Rays"), pail_format_count(rays), 0);
    if (!pail_overlay_counts_tests(picture))
        return;
    pail_facts_add(facts, _("Box tests"), pail_format_count(boxes), boxes / (boxes + primitives));
    pail_facts_add(facts, _("Primitive tests"), pail_format_count(primitives),
                   primitives / (boxes + primitives));
    if (rays > 0)
        pail_facts_add(facts, _("Tests per ray"), g_strdup_printf("%.1f", (boxes + primitives) / rays), 0);
}

const PailOverlay pail_timing_overlay = {
    .label = N_("Timing"),
    .description = N_("The time that each bucket took, in all or in one stage."),
    .scale = find_scale,
    .draw_record = draw_record,
    .legend = fill_legend,
    .add_facts = add_timing_facts,
};

const PailOverlay pail_rays_overlay = {
    .label = N_("Rays"),
    .description = N_("How many boxes and primitives each bucket’s rays were tested against."),
    .feature = PAIL_FEATURE_RAYS,
    .scale = find_scale,
    .draw_record = draw_record,
    .legend = fill_legend,
    .add_facts = add_ray_facts,
};
