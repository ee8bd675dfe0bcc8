/* The overlap cache: what each bucket sampled, what it borrowed, and what is held right now. */
#include "paint/overlay_private.h"

#include <glib/gi18n.h>
#include <math.h>

static const PailColor shade_color = {0.02, 0.06, 0.14};
static const PailColor sampled_color = {0.38, 0.63, 0.92};
static const PailColor taken_color = {1.0, 0.64, 0.28};
static const PailColor alive_color = {0.34, 0.89, 0.54};

/* Below this many pixels of the screen to a bucket, lines would hide the picture. */
enum { MIN_RULED_SIZE = 10 };

static void draw_record(const PailPen *pen, const PailBucketRecord *record)
{
    double size = pail_rect_width(record->rect) * pen->zoom;
    pail_pen_fill(pen, record->sampled, shade_color, 0.5);
    if (size < MIN_RULED_SIZE)
        return;
    /* A strip that is thinner than a pixel of the screen is drawn one wide, and so fainter. */
    double strength = CLAMP(pen->zoom * pen->picture->frame->filter_width / 4, 0.25, 1);
    for (int i = 0; i < record->strips_taken_count; i++)
        pail_pen_fill(pen, record->strips_taken[i].area, taken_color, 0.8 * strength);
    pail_pen_rule(pen, record->sampled, sampled_color, strength);
    if (pen->zoom >= 4)
        pail_pen_rule(pen, pail_area_from_rect(record->rect), PAIL_WHITE, 0.8);
}

static void draw_living_strips(const PailPen *pen)
{
    GHashTableIter strips;
    PailStrip *strip;
    g_hash_table_iter_init(&strips, pen->picture->strips);
    while (g_hash_table_iter_next(&strips, NULL, (void **)&strip)) {
        if (!pail_areas_touch(strip->area, pen->visible))
            continue;
        char readers[16];
        g_snprintf(readers, sizeof readers, "%d", strip->readers);
        pail_pen_fill(pen, strip->area, alive_color, strip->readers > 1 ? 1 : 0.75);
        pail_pen_label(pen, strip->area, readers, PAIL_BLACK);
    }
}

static void fill_legend(G_GNUC_UNUSED const PailViewPicture *picture,
                        G_GNUC_UNUSED const PailViewOptions *options, PailLegend *legend)
{
    g_strlcpy(legend->title, _("Overlap cache"), sizeof legend->title);
    pail_legend_add(legend, _("Sampled by one bucket"), sampled_color, PAIL_SWATCH_OUTLINE);
    pail_legend_add(legend, _("Bucket’s pixels"), PAIL_WHITE, PAIL_SWATCH_OUTLINE);
    pail_legend_add(legend, _("Taken from a neighbor"), taken_color, PAIL_SWATCH_FILL);
    pail_legend_add(legend, _("Alive, with readers to come"), alive_color, PAIL_SWATCH_FILL);
}

/* ---- What other settings would cost: sizes are counted, and times scaled from this picture's */

typedef struct {
    int bucket_size;
    double filter_width, filter_height;
} Tiling;

typedef struct {
    double buckets;
    double sampled, filtered; /* areas in pixels: of the picture, and of all its buckets, with their aprons */
    double taps;              /* the pixels across and down that the filter reads */
} Sizes;

typedef struct {
    const PailViewPicture *picture;
    bool has_camera_rays;
    Tiling tiling;
    Sizes sizes;
    double seconds, sampling_seconds, walking_seconds;
} Measured;

/* Camera rays are drawn for whole pixels. */
static double apron_of(const Measured *measured, double width, int samples)
{
    samples = measured->has_camera_rays ? 1 : samples;
    return fmax(ceil((width - 1) / 2 * samples - 1e-4), 0) / samples;
}

static Sizes find_sizes(const Measured *measured, Tiling tiling)
{
    const PailFrameInfo *frame = measured->picture->frame;
    double width = pail_rect_width(frame->crop), height = pail_rect_height(frame->crop);
    double columns = ceil(width / tiling.bucket_size), rows = ceil(height / tiling.bucket_size);
    double across = 2 * apron_of(measured, tiling.filter_width, frame->x_samples);
    double down = 2 * apron_of(measured, tiling.filter_height, frame->y_samples);
    return (Sizes){columns * rows, (width + across) * (height + down),
                   (width + columns * across) * (height + rows * down), 2 + across + down};
}

/* A grid is shaded once however many samples see it, but a camera ray is shaded for itself. */
static Measured measure(const PailViewPicture *picture)
{
    const PailBucketRecord *first =
        pail_picture_bucket_at(picture, picture->frame->crop.x0, picture->frame->crop.y0);
    double stages[PAIL_STAGE_COUNT];
    Measured measured = {picture,
                         first->occlusion_level_count == 0,
                         {MAX(pail_rect_width(first->rect), pail_rect_height(first->rect)),
                          picture->frame->filter_width, picture->frame->filter_height},
                         .seconds = pail_picture_sum_stages(picture, stages)};
    measured.sizes = find_sizes(&measured, measured.tiling);
    measured.walking_seconds = stages[PAIL_STAGE_SPLIT];
    measured.sampling_seconds = stages[PAIL_STAGE_SAMPLE] + stages[PAIL_STAGE_FILTER] -
                                pail_picture_counter(picture, "filter_seconds");
    if (measured.has_camera_rays)
        measured.sampling_seconds += stages[PAIL_STAGE_SHADE] + stages[PAIL_STAGE_TRACE];
    return measured;
}

/* Sampling goes with the area, filtering with the buckets' areas and the taps, and the walk of the split tree
 * with the length of the buckets' edges. At the end all threads but one idle for half a bucket. */
static double estimate_change(const Measured *measured, Sizes sizes)
{
    const Sizes *now = &measured->sizes;
    double filtering = pail_picture_counter(measured->picture, "filter_seconds");
    double idle = (measured->picture->frame->thread_count - 1) * measured->seconds / 2;
    return measured->sampling_seconds * (sizes.sampled / now->sampled - 1) +
           filtering * (sizes.filtered * sizes.taps / (now->filtered * now->taps) - 1) +
           measured->walking_seconds * (sqrt(sizes.buckets / now->buckets) - 1) +
           idle * (1 / sizes.buckets - 1 / now->buckets);
}

static void add_alternative(GArray *facts, const Measured *measured, const char *label, Tiling tiling)
{
    const PailFrameInfo *frame = measured->picture->frame;
    Sizes sizes = find_sizes(measured, tiling);
    double change = estimate_change(measured, sizes), per_pixel = (double)frame->x_samples * frame->y_samples;
    g_autofree char *seconds = pail_format_seconds(fabs(change));
    g_autofree char *taken = pail_format_count(round(sizes.sampled * per_pixel));
    g_autofree char *borrowed = pail_format_count(round((sizes.filtered - sizes.sampled) * per_pixel));
    pail_facts_add(facts, label, g_strdup_printf("≈ %s%s", change < 0 ? "−" : "+", seconds), 0);
    pail_facts_annotate(facts, g_strdup_printf(_("%s samples taken, %s borrowed"), taken, borrowed));
}

static void add_alternatives(GArray *facts, const Measured *measured)
{
    static const double filter_widths[] = {1, 2, 4, 6};
    const Tiling now = measured->tiling;
    const int bucket_sizes[] = {now.bucket_size / 2, now.bucket_size * 2};
    for (size_t i = 0; i < G_N_ELEMENTS(bucket_sizes); i++) {
        int size = bucket_sizes[i];
        g_autofree char *label = g_strdup_printf(_("With buckets of %d × %d"), size, size);
        if (size > 0)
            add_alternative(facts, measured, label, (Tiling){size, now.filter_width, now.filter_height});
    }
    for (size_t i = 0; i < G_N_ELEMENTS(filter_widths); i++) {
        double width = filter_widths[i];
        g_autofree char *label = g_strdup_printf(_("With a %g × %g filter"), width, width);
        if (width != now.filter_width || width != now.filter_height)
            add_alternative(facts, measured, label, (Tiling){now.bucket_size, width, width});
    }
}

static void add_estimates(GArray *facts, const PailViewPicture *picture, double saved_share)
{
    const PailRect crop = picture->frame->crop;
    if (!pail_picture_is_exact(picture) || !pail_picture_bucket_at(picture, crop.x0, crop.y0))
        return;
    Measured measured = measure(picture);
    double saved = measured.sampling_seconds * saved_share;
    g_autofree char *seconds = pail_format_seconds(saved);
    pail_facts_add(facts, _("Time saved"), g_strconcat("≈ ", seconds, NULL),
                   saved / (measured.seconds + saved));
    pail_facts_annotate(facts, g_strdup_printf(_("With buckets of %d × %d and a %g × %g filter"),
                                               measured.tiling.bucket_size, measured.tiling.bucket_size,
                                               measured.tiling.filter_width, measured.tiling.filter_height));
    add_alternatives(facts, &measured);
}

static void add_facts(GArray *facts, const PailViewPicture *picture,
                      G_GNUC_UNUSED const PailViewOptions *options)
{
    double taken = pail_picture_counter(picture, "samples_taken");
    double widened = pail_picture_counter(picture, "samples_if_widened");
    double saved = MAX(widened - taken, 0);
    int readers = 0;
    GHashTableIter strips;
    PailStrip *strip;
    g_hash_table_iter_init(&strips, picture->strips);
    while (g_hash_table_iter_next(&strips, NULL, (void **)&strip))
        readers += MIN(strip->readers, 1000);

    pail_facts_add(facts, _("Samples taken"), pail_format_count(taken), 0);
    pail_facts_add(facts, _("Without the cache"), pail_format_count(widened), 0);
    pail_facts_add(facts, _("Samples saved"), pail_format_count(saved), saved / widened);
    add_estimates(facts, picture, saved / MAX(taken, 1));
    pail_facts_add(facts, _("Strips alive"), pail_format_count(g_hash_table_size(picture->strips)), 0);
    pail_facts_add(facts, _("Readers awaited"), pail_format_count(readers), 0);
    pail_facts_add(facts, _("Held now"), g_format_size(picture->strip_bytes),
                   (double)picture->strip_bytes / picture->peak_strip_bytes);
    pail_facts_add(facts, _("Held at most"), g_format_size(picture->peak_strip_bytes), 0);
}

const PailOverlay pail_overlap_overlay = {
    .label = N_("Overlap"),
    .description =
        N_("Each sample is taken once. A bucket’s filter borrows strips of samples from its neighbors."),
    .feature = PAIL_FEATURE_OVERLAP,
    .draw_record = draw_record,
    .draw_above = draw_living_strips,
    .legend = fill_legend,
    .add_facts = add_facts,
};
