/* The pictures rendered so far, within a memory budget. */
#pragma once

#include "model/picture.h"

typedef struct {
    GPtrArray *pictures;        /* oldest first */
    PailViewPicture *shown;     /* side A; one of `pictures`, or NULL */
    PailViewPicture *reference; /* side B; likewise */
    guint last_number;
} PailHistory;

void pail_history_init(PailHistory *history);
void pail_history_clear(PailHistory *history);

/* Numbers the picture. */
void pail_history_add(PailHistory *history, PailViewPicture *picture);
/* If it was shown, the newest other picture is. */
void pail_history_remove(PailHistory *history, PailViewPicture *picture);
/* Forgets the oldest pictures, but never the newest, one that is rendering, or the two on show. */
void pail_history_trim(PailHistory *history, size_t budget);
size_t pail_history_bytes(const PailHistory *history);

PailViewPicture *pail_history_find(const PailHistory *history, guint number);
/* The picture `steps` newer than the shown one, or NULL. */
PailViewPicture *pail_history_neighbour(const PailHistory *history, int steps);
/* The newest picture of `scene` that is no longer rendering; if `good`, one that is exact and had no
 * error. */
PailViewPicture *pail_history_latest(const PailHistory *history, const char *scene, bool good);
