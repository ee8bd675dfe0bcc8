/* A bound along the world's axes. */
#pragma once

#include <glib.h>

#include "model/space.h"

typedef struct {
    PailVector lowest, highest;
} PailWorldBox;

#define PAIL_WORLD_BOX_EMPTY                                                                                 \
    ((PailWorldBox){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline double pail_world_box_diagonal(PailWorldBox box)
{
    return pail_vector_length(pail_vector_minus(box.highest, box.lowest));
}

/* Or without an end. */
static inline bool pail_world_box_is_empty(PailWorldBox box)
{
    return !(box.lowest.x <= box.highest.x && pail_world_box_diagonal(box) < 1e30);
}

static inline PailWorldBox pail_world_box_add(PailWorldBox box, PailVector p)
{
    return (PailWorldBox){{MIN(box.lowest.x, p.x), MIN(box.lowest.y, p.y), MIN(box.lowest.z, p.z)},
                          {MAX(box.highest.x, p.x), MAX(box.highest.y, p.y), MAX(box.highest.z, p.z)}};
}

static inline PailVector pail_world_box_middle(PailWorldBox box)
{
    return pail_vector_scale(pail_vector_along(box.lowest, box.highest, 1), 0.5);
}

/* Each bit of `index` chooses the highest along one axis. */
static inline PailVector pail_world_box_corner(PailWorldBox box, int index)
{
    return (PailVector){(index & 1 ? box.highest : box.lowest).x, (index & 2 ? box.highest : box.lowest).y,
                        (index & 4 ? box.highest : box.lowest).z};
}

/* Whether it is above, below or around the point. `up` is along an axis. */
static inline bool pail_world_box_covers(PailWorldBox box, PailVector p, PailVector up)
{
    return (up.x != 0 || (box.lowest.x <= p.x && p.x <= box.highest.x)) &&
           (up.y != 0 || (box.lowest.y <= p.y && p.y <= box.highest.y)) &&
           (up.z != 0 || (box.lowest.z <= p.z && p.z <= box.highest.z));
}
