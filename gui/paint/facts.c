/* Words and units for what records hold. */
#include "paint/facts.h"

#include "paint/counters.h"

#include <glib/gi18n.h>
#include <math.h>

enum { MAX_SURFACES = 8, MAX_HITS = 16 };

static void clear_fact(void *data)
{
    PailFact *fact = data;
    g_free(fact->label);
    g_free(fact->value);
    g_free(fact->note);
}

GArray *pail_facts_new(void)
{
    GArray *facts = g_array_new(FALSE, FALSE, sizeof(PailFact));
    g_array_set_clear_func(facts, clear_fact);
    return facts;
}

void pail_facts_add(GArray *facts, const char *label, char *value, double share)
{
    PailFact fact = {g_strdup(label), value, NULL, share > 0 ? MIN(share, 1) : 0};
    g_array_append_val(facts, fact);
}

void pail_facts_annotate(GArray *facts, char *note)
{
    pail_assert(facts->len > 0 && !g_array_index(facts, PailFact, facts->len - 1).note);
    g_array_index(facts, PailFact, facts->len - 1).note = note;
}

char *pail_format_seconds(double seconds)
{
    if (seconds <= 0)
        return g_strdup("0");
    if (seconds < 0.9995e-3)
        return g_strdup_printf(_("%.3g µs"), seconds * 1e6);
    if (seconds < 0.9995)
        return g_strdup_printf(_("%.3g ms"), seconds * 1e3);
    return g_strdup_printf(_("%.1f s"), seconds);
}

char *pail_format_count(double count)
{
    return g_strdup_printf(count == floor(count) ? "%'.0f" : "%'.3f", count);
}

char *pail_format_share(double share)
{
    return g_strdup_printf(_("%.0f%%"), 100 * share);
}

char *pail_format_color(const float color[3])
{
    return g_strdup_printf("%.3f  %.3f  %.3f", color[0], color[1], color[2]);
}

char *pail_format_surface(const char *object, const char *shader)
{
    return g_strdup_printf("%s · %s", *object ? object : _("Unnamed"), shader);
}

const char *pail_stage_label(int stage)
{
    static const char *const labels[PAIL_STAGE_COUNT + 1] = {
        N_("Total"), N_("Split"), N_("Dice"), N_("Shade"), N_("Sample"), N_("Filter"), N_("Trace")};
    return _(labels[stage]);
}

void pail_facts_add_stages(GArray *facts, const double *stage_seconds, double total)
{
    double rest = total;
    for (int stage = 0; stage < PAIL_STAGE_COUNT; stage++) {
        rest -= stage_seconds[stage];
        if (stage_seconds[stage] > 0)
            pail_facts_add(facts, pail_stage_label(stage + 1), pail_format_seconds(stage_seconds[stage]),
                           stage_seconds[stage] / total);
    }
    if (rest > total / 1000)
        pail_facts_add(facts, _("Other"), pail_format_seconds(rest), rest / total);
}

void pail_facts_add_counters(GArray *facts, const PailCounter *counters, int count)
{
    for (int i = 0; i < count; i++)
        if (counters[i].value != 0)
            pail_facts_add(facts, pail_counter_label(counters[i].name), pail_counter_format(counters[i]), 0);
}

void pail_facts_add_frame(GArray *facts, const PailViewPicture *picture)
{
    const PailFrameInfo *frame = picture->frame;
    pail_facts_add(facts, _("Resolution"), g_strdup_printf("%d × %d", frame->width, frame->height), 0);
    pail_facts_add(facts, _("Pixel values"),
                   frame->gamma == 1 ? g_strdup(_("Linear")) : g_strdup_printf(_("Gamma %.3g"), frame->gamma),
                   0);
    pail_facts_add(facts, _("Samples per pixel"),
                   g_strdup_printf("%d × %d", frame->x_samples, frame->y_samples), 0);
    pail_facts_add(facts, _("Buckets"),
                   g_strdup_printf("%u / %d", picture->records->len, frame->bucket_count), 0);
    pail_facts_add(facts, _("Threads"), pail_format_count(frame->thread_count), 0);
    if (picture->summary && picture->summary->parse_seconds > 0)
        pail_facts_add(facts, _("Reading"), pail_format_seconds(picture->summary->parse_seconds), 0);
    pail_facts_add(facts, _("Rendering"), pail_format_seconds(picture->seconds), 0);
}

void pail_facts_add_bucket(GArray *facts, const PailBucketRecord *record)
{
    PailRect rect = record->rect;
    pail_facts_add(facts, _("Area"),
                   g_strdup_printf(_("%d × %d at %d, %d"), pail_rect_width(rect), pail_rect_height(rect),
                                   rect.x0, rect.y0),
                   0);
    pail_facts_add(facts, _("Thread"), pail_format_count(record->thread + 1), 0);
    pail_facts_add(facts, pail_stage_label(0), pail_format_seconds(pail_bucket_seconds(record)), 0);
    pail_facts_add_stages(facts, record->stage_seconds, pail_bucket_seconds(record));
}

void pail_facts_add_surfaces(GArray *facts, const PailPixelDetail *pixel)
{
    for (int i = 0; i < MIN(pixel->surface_count, MAX_SURFACES); i++) {
        const PailSurfaceDetail *surface = &pixel->surfaces[i];
        g_autofree char *label = pail_format_surface(surface->object, surface->shader);
        pail_facts_add(facts, label,
                       pail_setting_format((PailCounter){"shading_rate", surface->shading_rate}), 0);
    }
}

void pail_facts_add_color(GArray *facts, const PailFrameInfo *frame, const float pixel[3])
{
    float linear[3];
    for (int i = 0; i < 3; i++)
        linear[i] = copysignf(powf(fabsf(pixel[i]), frame->gamma), pixel[i]);
    g_autofree char *label = g_strdup_printf(_("Color at gamma %.3g"), frame->gamma);
    if (frame->gamma != 1)
        pail_facts_add(facts, label, g_strdup_printf("%.4f  %.4f  %.4f", pixel[0], pixel[1], pixel[2]), 0);
    pail_facts_add(facts, _("Linear color"),
                   g_strdup_printf("%.4f  %.4f  %.4f", linear[0], linear[1], linear[2]), 0);
}

void pail_facts_add_sample(GArray *facts, const PailSampleDetail *sample)
{
    pail_facts_add(facts, _("Position"), g_strdup_printf("%.3f  %.3f", sample->x, sample->y), 0);
    pail_facts_add(facts, _("Shutter time"), g_strdup_printf("%.3f", sample->time), 0);
    pail_facts_add(facts, _("Lens position"), g_strdup_printf("%.3f  %.3f", sample->lens_u, sample->lens_v),
                   0);
    pail_facts_add(facts, _("Linear color"), pail_format_color(sample->color), 0);
    for (int i = 0; i < MIN(sample->hit_count, MAX_HITS); i++) {
        const PailHitDetail *hit = &sample->hits[i];
        g_autofree char *label = pail_format_surface(hit->object, hit->shader);
        pail_facts_add(facts, label, g_strdup_printf(_("depth %.5g"), hit->depth), 1);
        pail_facts_add(facts, _("Linear color"), pail_format_color(hit->color), 0);
        pail_facts_add(facts, _("Opacity"), pail_format_color(hit->opacity), 0);
    }
}
