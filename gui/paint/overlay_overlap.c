/* The overlap cache: what each bucket sampled, what it borrowed, and what is held right now. */
#include "paint/overlay_private.h"

#include <glib/gi18n.h>

static const PailColor shade_color = {0.02, 0.06, 0.14};
static const PailColor sampled_color = {0.38, 0.63, 0.92};
static const PailColor taken_color = {1.0, 0.64, 0.28};
static const PailColor alive_color = {0.34, 0.89, 0.54};

/* Below this many pixels of the screen to a bucket, lines would hide the picture. */
enum { LEAST_RULED_SIZE = 10 };

static void draw_record(const PailPen *pen, const PailBucketRecord *record)
{
    double size = pail_rect_width(record->rect) * pen->zoom;
    pail_pen_fill(pen, record->sampled, shade_color, 0.5);
    if (size < LEAST_RULED_SIZE)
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
