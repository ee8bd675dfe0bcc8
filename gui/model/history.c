/* Keeps and forgets pictures. */
#include "model/history.h"

/* So that a list of them all stays quick to show. */
enum { MOST_PICTURES = 50 };

void pail_history_init(PailHistory *history)
{
    *history = (PailHistory){.pictures = g_ptr_array_new_with_free_func((GDestroyNotify)pail_picture_unref)};
}

void pail_history_clear(PailHistory *history)
{
    g_ptr_array_unref(history->pictures);
    *history = (PailHistory){0};
}

void pail_history_add(PailHistory *history, PailViewPicture *picture)
{
    pail_assert(!g_ptr_array_find(history->pictures, picture, NULL));
    picture->number = ++history->last_number;
    g_ptr_array_add(history->pictures, pail_picture_ref(picture));
}

void pail_history_remove(PailHistory *history, PailViewPicture *picture)
{
    GPtrArray *pictures = history->pictures;
    bool was_shown = history->shown == picture;
    if (history->reference == picture)
        history->reference = NULL;
    g_ptr_array_remove(pictures, picture);
    if (was_shown)
        history->shown = pictures->len > 0 ? pictures->pdata[pictures->len - 1] : NULL;
}

size_t pail_history_bytes(const PailHistory *history)
{
    size_t bytes = 0;
    for (guint i = 0; i < history->pictures->len; i++)
        bytes += pail_picture_bytes(history->pictures->pdata[i]);
    return bytes;
}

void pail_history_trim(PailHistory *history, size_t budget)
{
    GPtrArray *pictures = history->pictures;
    guint i = 0;
    while (i + 1 < pictures->len && (pictures->len > MOST_PICTURES || pail_history_bytes(history) > budget)) {
        const PailViewPicture *picture = pictures->pdata[i];
        if (picture == history->shown || picture == history->reference ||
            picture->state == PAIL_PICTURE_RENDERING)
            i++;
        else
            g_ptr_array_remove_index(pictures, i);
    }
}

PailViewPicture *pail_history_find(const PailHistory *history, guint number)
{
    for (guint i = 0; i < history->pictures->len; i++) {
        PailViewPicture *picture = history->pictures->pdata[i];
        if (picture->number == number)
            return picture;
    }
    return NULL;
}

PailViewPicture *pail_history_neighbour(const PailHistory *history, int steps)
{
    guint index;
    if (!g_ptr_array_find(history->pictures, history->shown, &index))
        return NULL;
    int wanted = (int)index + steps;
    return wanted >= 0 && wanted < (int)history->pictures->len ? history->pictures->pdata[wanted] : NULL;
}

PailViewPicture *pail_history_latest(const PailHistory *history, const char *scene, bool good)
{
    for (guint i = history->pictures->len; i-- > 0;) {
        PailViewPicture *picture = history->pictures->pdata[i];
        if (g_strcmp0(picture->scene, scene) != 0 || picture->state == PAIL_PICTURE_RENDERING)
            continue;
        if (!good || (pail_picture_is_exact(picture) && !picture->has_errors))
            return picture;
    }
    return NULL;
}
