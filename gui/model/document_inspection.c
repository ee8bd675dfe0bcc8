/* The selected pixel, and the samples behind it, for which a small part is rendered again; and the
 * cost that is highlighted. */
#include "model/document_private.h"

#include <string.h>

bool pail_document_can_inspect(PailDocument *document)
{
    const PailViewPicture *live = document->live;
    return live && live->is_inspectable && live == document->history.shown && !document->rendering &&
           !document->crash && !pail_document_is_relighting(document) && pail_picture_is_exact(live);
}

void pail_document_request_detail(PailDocument *document, PailDetailSlot slot, PailRect rect)
{
    if (!pail_document_can_inspect(document))
        return;
    PailDocumentDetail *detail = &document->details[slot];
    rect = pail_rect_intersect(rect, document->live->frame->crop);
    if (pail_rect_is_empty(rect) || (detail->command && pail_rect_encloses(detail->rect, rect)))
        return;
    detail->rect = rect;
    detail->command = pail_render_thread_inspect(document->render_thread, slot, rect);
    /* The last view's samples stay true while the next ones come; another bucket's do not. */
    if (slot == PAIL_DETAIL_SELECTION)
        detail->inspection = NULL;
}

void pail_document_receive_detail(PailDocument *document, PailEvent *event)
{
    if (event->command == document->pixel.command) {
        pail_memory_pool_adopt(&document->pixel.pool, &event->pool);
        document->pixel.detail = event->pixel;
    }
    for (int slot = 0; slot < PAIL_DETAIL_COUNT; slot++) {
        PailDocumentDetail *detail = &document->details[slot];
        if (detail->command != event->command)
            continue;
        pail_memory_pool_clear(&detail->pool);
        pail_memory_pool_adopt(&detail->pool, &event->pool);
        detail->inspection = event->inspection;
        if (slot == PAIL_DETAIL_VIEW)
            pail_document_emit_damaged(document, NULL);
    }
}

const PailInspection *pail_document_detail(PailDocument *document, PailDetailSlot slot)
{
    return document->live == document->history.shown ? document->details[slot].inspection : NULL;
}

static void drop_pixel(PailDocument *document)
{
    pail_memory_pool_clear(&document->pixel.pool);
    memset(&document->pixel, 0, sizeof document->pixel);
}

void pail_document_drop_details(PailDocument *document)
{
    drop_pixel(document);
    for (int slot = 0; slot < PAIL_DETAIL_COUNT; slot++) {
        pail_memory_pool_clear(&document->details[slot].pool);
        document->details[slot] = (PailDocumentDetail){0};
    }
}

const PailBucketRecord *pail_document_selected_bucket(PailDocument *document)
{
    const PailViewPicture *picture = document->history.shown;
    if (!picture || !document->has_selection)
        return NULL;
    return pail_picture_bucket_at(picture, document->selected_x, document->selected_y);
}

void pail_document_inspect_selection(PailDocument *document)
{
    const PailBucketRecord *record =
        pail_document_can_inspect(document) ? pail_document_selected_bucket(document) : NULL;
    if (!record)
        return;
    int x = document->selected_x, y = document->selected_y;
    if (!document->pixel.command || document->pixel.x != x || document->pixel.y != y) {
        drop_pixel(document);
        document->pixel.x = x;
        document->pixel.y = y;
        document->pixel.command = pail_render_thread_inspect_pixel(document->render_thread, x, y);
    }
    pail_document_request_detail(document, PAIL_DETAIL_SELECTION, record->rect);
}

void pail_document_select(PailDocument *document, int x, int y)
{
    const PailViewPicture *picture = document->history.shown;
    document->has_selection = picture && pail_rect_contains(picture->window, x, y);
    document->selected_x = x;
    document->selected_y = y;
    pail_document_inspect_selection(document);
    pail_document_emit_changed(document);
}

void pail_document_select_nothing(PailDocument *document)
{
    document->has_selection = false;
    pail_document_emit_changed(document);
}

bool pail_document_selection(PailDocument *document, int *x, int *y)
{
    *x = document->selected_x;
    *y = document->selected_y;
    const PailViewPicture *picture = document->history.shown;
    return document->has_selection && picture && pail_rect_contains(picture->window, *x, *y);
}

/* ---- The selected pixel's paths */

const PailPixelDetail *pail_document_pixel(PailDocument *document)
{
    int x, y;
    bool holds = pail_document_selection(document, &x, &y) && x == document->pixel.x &&
                 y == document->pixel.y && document->live == document->history.shown;
    return holds ? document->pixel.detail : NULL;
}

const PailPathDetail *pail_document_path(PailDocument *document)
{
    const PailPixelDetail *pixel = pail_document_pixel(document);
    return pixel && pixel->path_count > 0 ? &pixel->paths[document->pixel.path] : NULL;
}

void pail_document_choose_path(PailDocument *document, int index)
{
    const PailPixelDetail *pixel = pail_document_pixel(document);
    if (!pixel || index < 0 || index >= pixel->path_count || index == document->pixel.path)
        return;
    document->pixel.path = index;
    pail_document_emit_changed(document);
}

/* ---- The highlight */

void pail_document_set_highlight(PailDocument *document, const PailFrameCost *cost)
{
    pail_highlight_choose(&document->highlight, cost);
    pail_document_emit_changed(document);
}

const PailHighlight *pail_document_highlight(PailDocument *document)
{
    pail_highlight_follow(&document->highlight, document->history.shown);
    return &document->highlight;
}
