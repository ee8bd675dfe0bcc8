/* One EditBegin block while it is being applied. Private to the editor. */
#pragma once

#include "ri/interpreter.h"
#include "ri/name_index.h"

typedef struct {
    PailInterpreter in; /* for its transformations and attributes; its store holds the new records */
    PailWorld *world;
    PailNameIndex *names;
    uint64_t digest;       /* of its requests so far */
    uint64_t subject;      /* the same less their numbers, but for handles */
    GPtrArray *shadowless; /* its lights from before any Attribute "light" "shadows" */
} PailEditBlock;

/* These handle requests. */
void pail_edit_light_source(PailEditBlock *block, const PailCall *call);
void pail_edit_light(PailEditBlock *block, const PailCall *call);
void pail_edit_illuminate(PailEditBlock *block, const PailCall *call);
void pail_edit_remove_light(PailEditBlock *block, const PailCall *call);
void pail_edit_surface(PailEditBlock *block, const PailCall *call);
void pail_edit_displacement(PailEditBlock *block, const PailCall *call);
void pail_edit_interior(PailEditBlock *block, const PailCall *call);
void pail_edit_atmosphere(PailEditBlock *block, const PailCall *call);
void pail_edit_color(PailEditBlock *block, const PailCall *call);
void pail_edit_opacity(PailEditBlock *block, const PailCall *call);
void pail_edit_move_object(PailEditBlock *block, const PailCall *call);
void pail_edit_hide_object(PailEditBlock *block, const PailCall *call);
void pail_edit_remove_object(PailEditBlock *block, const PailCall *call);
void pail_edit_link_light(PailEditBlock *block, const PailCall *call);

/* At the end of a block of lights. */
void pail_edit_finish_lights(PailEditBlock *block);

/* -1, with a warning, if there is none: a file of edits outlives changes to its scene. */
int pail_edit_require_light(const PailEditBlock *block, const PailCall *call, const char *handle);

/* Removes the object of this name, and gives the block's interpreter the state that it had, edits and all.
 * Returns a version of that state; or 0, with a warning, if there is no such object. */
uint64_t pail_edit_replace_object(PailEditBlock *block, const PailCall *call, const char *name);

/* The block's current transformation. */
static inline PailMatrix pail_edit_placement(const PailEditBlock *block)
{
    return block->in.state.transform.matrix;
}
