#include "paint/costs.h"

#include "paint/counters.h"

#include <glib/gi18n.h>
#include <math.h>

enum { MAX_BUCKET_COSTS = 12 };

/* ---- Words */

static void append_part(GString *text, const char *separator, char *part)
{
    g_string_append_printf(text, "%s%s", text->len > 0 ? separator : "", part);
    g_free(part);
}

static GString *list_settings(const PailFrameCost *cost)
{
    GString *text = g_string_new("");
    for (int i = 0; i < cost->setting_count; i++)
        append_part(text, " · ", pail_setting_format(cost->settings[i]));
    return text;
}

/* The work that a setting multiplies. */
static char *list_work(const PailFrameCost *cost)
{
    static const char *const keys[] = {"points_shaded", "rays.count"};
    GString *text = g_string_new("");
    for (size_t i = cost->kind == PAIL_COST_LIGHT; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *count = pail_format_count(pail_cost_counter(cost, keys[i]));
        if (pail_cost_counter(cost, keys[i]) > 0)
            append_part(text, " · ", g_strdup_printf("%s %s", pail_counter_label(keys[i]), count));
    }
    return g_string_free(text, FALSE);
}

static void add_time(GArray *facts, const char *label, const PailViewPicture *picture,
                     const PailFrameCost *cost)
{
    double share = cost->seconds / MAX(pail_picture_costs(picture)->seconds, cost->seconds);
    g_autofree char *seconds = pail_format_seconds(cost->seconds), *percent = pail_format_share(share);
    g_autofree char *work = list_work(cost);
    GString *note = list_settings(cost);
    if (*work)
        append_part(note, "\n", g_steal_pointer(&work));
    pail_facts_add(facts, label, g_strdup_printf("%s · %s", seconds, percent), share);
    pail_facts_annotate(facts, g_string_free(note, FALSE));
}

static void add_transparency(GArray *facts, const char *label, const PailViewPicture *picture,
                             const PailFrameCost *cost)
{
    double covered = pail_cost_counter(cost, "samples_covered");
    double share = covered / MAX(pail_picture_counter(picture, "samples_covered"), covered);
    pail_facts_add(facts, label, pail_format_share(share), share);
    pail_facts_annotate(facts, g_strdup(_("Transparent, so it hides nothing. The figure is its share of all "
                                          "that was drawn.")));
}

static void add_loose_bound(GArray *facts, const char *label, const PailViewPicture *picture,
                            const PailFrameCost *cost)
{
    double unshaded = pail_cost_counter(cost, "points_unshaded");
    double share = unshaded / MAX(pail_picture_counter(picture, "points_diced"), unshaded);
    GString *note = list_settings(cost);
    append_part(note, "\n",
                g_strdup(_("Its loose bound has hidden parts diced. The figure is their share of all that "
                           "was diced.")));
    pail_facts_add(facts, label, pail_format_share(share), share);
    pail_facts_annotate(facts, g_string_free(note, FALSE));
}

void pail_facts_add_cost(GArray *facts, const PailViewPicture *picture, const PailFrameCost *cost)
{
    g_autofree char *label =
        cost->shader ? pail_format_surface(cost->name, cost->shader) : g_strdup(cost->name);
    (cost->kind == PAIL_COST_TRANSPARENCY  ? add_transparency
     : cost->kind == PAIL_COST_LOOSE_BOUND ? add_loose_bound
                                           : add_time)(facts, label, picture, cost);
}

static const PailFrameCost *find_object(const PailFrameCosts *costs, const PailCost *wanted)
{
    for (int i = 0; costs && i < costs->count; i++)
        if (costs->items[i].kind == PAIL_COST_OBJECT && g_str_equal(costs->items[i].name, wanted->object) &&
            g_strcmp0(costs->items[i].shader, wanted->shader) == 0)
            return &costs->items[i];
    return NULL;
}

void pail_facts_add_bucket_costs(GArray *facts, const PailViewPicture *picture,
                                 const PailInspection *inspection)
{
    double total = 0;
    for (int i = 0; i < inspection->cost_count; i++)
        total += inspection->costs[i].seconds;
    for (int i = 0; i < MIN(inspection->cost_count, MAX_BUCKET_COSTS); i++) {
        const PailCost *cost = &inspection->costs[i];
        const PailFrameCost *object = find_object(pail_picture_costs(picture), cost);
        g_autofree char *label = pail_format_surface(cost->object, cost->shader);
        pail_facts_add(facts, label, pail_format_seconds(cost->seconds), cost->seconds / total);
        if (object)
            pail_facts_annotate(facts, g_string_free(list_settings(object), FALSE));
    }
}

/* ---- The highlight */

static uint32_t tint(uint32_t color, int strength)
{
    static const int amber[3] = {40, 170, 255}; /* blue comes first */
    int grey = (int)((color & 0xff) + 2 * (color >> 8 & 0xff) + (color >> 16 & 0xff)) / 4;
    uint32_t result = color & 0xff000000u;
    for (int i = 0; i < 3; i++) {
        int dim = grey / 3, lit = ((int)(color >> 8 * i & 0xff) + amber[i]) / 2;
        result |= (uint32_t)(dim + (lit - dim) * strength / UINT8_MAX) << 8 * i;
    }
    return result;
}

void pail_highlight_draw(const PailHighlight *highlight, cairo_surface_t *surface, double zoom,
                         PailRect zoomed)
{
    const PailRect rect = highlight->rect;
    uint32_t *pixel = (uint32_t *)cairo_image_surface_get_data(surface);
    for (int row = zoomed.y0; row < zoomed.y1; row++) {
        int y = (int)floor((row + 0.5) / zoom);
        for (int column = zoomed.x0; column < zoomed.x1; column++, pixel++) {
            int x = (int)floor((column + 0.5) / zoom);
            if (pail_rect_contains(rect, x, y) && *pixel != 0)
                *pixel = tint(
                    *pixel, highlight->strength[(size_t)(y - rect.y0) * pail_rect_width(rect) + x - rect.x0]);
        }
    }
    cairo_surface_mark_dirty(surface);
}
