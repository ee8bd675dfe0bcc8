/* The part of a picture that one of its costs belongs to. A cost is chosen by name, so the choice holds while
 * the picture is rendered again. */
#pragma once

#include "model/picture.h"

typedef struct {
    PailCostKind kind;
    char *name, *shader; /* the name is NULL while nothing is chosen */
    /* These two tell the picture that the rest is for, which may be gone. */
    const PailFrameCosts *costs;
    guint command;
    PailRect rect;
    uint8_t *strength; /* for each pixel of that; NULL if the picture has no such cost */
    guint version;     /* changes with `strength` */
} PailHighlight;

/* NULL chooses nothing, and frees all. */
void pail_highlight_choose(PailHighlight *highlight, const PailFrameCost *cost);
bool pail_highlight_is_of(const PailHighlight *highlight, const PailFrameCost *cost);
/* Brings `strength` up to `picture`, which may be NULL. */
void pail_highlight_follow(PailHighlight *highlight, const PailViewPicture *picture);
