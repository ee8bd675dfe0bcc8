#include "model/highlight.h"

#include <math.h>
#include <string.h>

static void forget_picture(PailHighlight *highlight)
{
    highlight->version += highlight->strength != NULL;
    highlight->costs = NULL;
    g_clear_pointer(&highlight->strength, g_free);
}

void pail_highlight_choose(PailHighlight *highlight, const PailFrameCost *cost)
{
    forget_picture(highlight);
    g_clear_pointer(&highlight->name, g_free);
    g_clear_pointer(&highlight->shader, g_free);
    if (!cost)
        return;
    highlight->kind = cost->kind;
    highlight->name = g_strdup(cost->name);
    highlight->shader = g_strdup(cost->shader);
}

bool pail_highlight_is_of(const PailHighlight *highlight, const PailFrameCost *cost)
{
    return g_strcmp0(highlight->name, cost->name) == 0 && highlight->kind == cost->kind &&
           g_strcmp0(highlight->shader, cost->shader) == 0;
}

static void mark_tags(PailHighlight *highlight, const PailFrameCost *cost, const uint32_t *tags)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < cost->tag_count; i++)
        g_hash_table_add(wanted, GUINT_TO_POINTER(cost->tags[i]));
    size_t count = (size_t)pail_rect_width(highlight->rect) * pail_rect_height(highlight->rect);
    for (size_t i = 0; i < count; i++)
        highlight->strength[i] = i > 0 && tags[i] == tags[i - 1] ? highlight->strength[i - 1]
                                 : g_hash_table_contains(wanted, GUINT_TO_POINTER(tags[i])) ? UINT8_MAX
                                                                                            : 0;
}

/* By the root of the amount, so that one dear bucket does not hide where else the cost lies. */
static void mark_patches(PailHighlight *highlight, const PailFrameCost *cost)
{
    const PailRect whole = highlight->rect;
    float most = G_MINFLOAT;
    for (int i = 0; i < cost->patch_count; i++)
        most = MAX(most, cost->patches[i].amount);
    for (int i = 0; i < cost->patch_count; i++) {
        PailRect rect = pail_rect_intersect(cost->patches[i].rect, whole);
        int strength = (int)ceilf(UINT8_MAX * sqrtf(cost->patches[i].amount / most));
        for (int y = rect.y0; y < rect.y1 && rect.x0 < rect.x1; y++)
            memset(highlight->strength + (size_t)(y - whole.y0) * pail_rect_width(whole) + rect.x0 - whole.x0,
                   strength, pail_rect_width(rect));
    }
}

void pail_highlight_follow(PailHighlight *highlight, const PailViewPicture *picture)
{
    const PailFrameCosts *costs = picture && highlight->name ? pail_picture_costs(picture) : NULL;
    if (costs && costs == highlight->costs && picture->command == highlight->command)
        return;
    forget_picture(highlight);
    if (!costs)
        return;
    highlight->costs = costs;
    highlight->command = picture->command;
    highlight->rect = picture->frame->crop;
    const PailFrameCost *cost = costs->items;
    while (cost < costs->items + costs->count && !pail_highlight_is_of(highlight, cost))
        cost++;
    if (cost == costs->items + costs->count)
        return;
    highlight->version++;
    highlight->strength = g_malloc0_n(pail_rect_width(highlight->rect), pail_rect_height(highlight->rect));
    if (costs->tags && cost->tag_count > 0)
        mark_tags(highlight, cost, costs->tags);
    else
        mark_patches(highlight, cost);
}
