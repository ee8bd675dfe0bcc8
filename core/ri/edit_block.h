/* One EditBegin block while it is being applied. Private to the editor. */
#pragma once

#include "ri/edit_log.h"
#include "ri/interpreter.h"

typedef struct {
    PailInterpreter in; /* for its transformations and attributes; its store holds the new records */
    PailWorld *world;
    PailNameIndex *names;
    const PailEditLog *log; /* of the blocks before it */
    PailLoggedBlock *logged;
    /* The one being handled. A handler notes what it has changed. It adds to the key whatever else decides
     * what is set, or makes it 0. */
    PailLoggedRequest *request;
    PailLoggedBlock *skipped; /* the earlier "replace" block that this one makes needless; or NULL */
    uint64_t digest;          /* of its requests so far */
    int scene_light_count;    /* as in the editor */
    GHashTable *redeclared_lights;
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

/* `known_additions` has PailAdditions by their keys. */
void pail_edit_geometry(PailEditBlock *block, const PailCall *begin, GHashTable *known_additions);

/* The first instance of an object, and the edits of its attributes. */
typedef struct {
    const PailRecord *instance, *material;
    PailAttributeChanges changes; /* in the block's store */
    uint64_t version;             /* of all three */
} PailReplacedObject;

/* Removes the object of this name. False, with a warning, if there is none. */
bool pail_edit_replace_object(PailEditBlock *block, const PailCall *call, const char *name,
                              PailReplacedObject *old);

/* The block's current transformation. */
static inline PailMatrix pail_edit_placement(const PailEditBlock *block)
{
    return block->in.state.transform.matrix;
}
