/* The blocks of edits that are in force, so that they can be applied again after a host has changed the world
 * beneath them. Private to the editor.
 *
 * The log also owns what the edited world points to: each block's store holds the strings and shaders that it
 * named. Compacting drops only what later edits have overwritten or removed, so the world points to none of
 * it, and the shorter log gives the same picture. */
#pragma once

#include "ri/name_index.h"
#include "ri/names.h"
#include "rib/request.h"

typedef struct {
    PailRequest request;
    bool acts; /* false for one that only sets the block's state, such as Translate */
    /* A later request with the same key overwrites all that this one did. 0 if none can. */
    uint64_t key;
    const char *object, *light; /* the interned names of what it has changed; or NULL */
    bool removes_object, removes_added_light;
} PailLoggedRequest;

/* A geometry block appends to the tables of shapes, materials and instances. */
enum { PAIL_GEOMETRY_KINDS = PAIL_RECORD_INSTANCE + 1 };

/* The records that a geometry block has added. A GLib reference-counted box. */
typedef struct {
    uint64_t key; /* of its requests and of all that they start from; 0 if it must be read each time */
    PailStore *store;
    /* Of a "replace" block. Its first instance, if that has the state that the block inherited, but for those
     * of Color, Opacity and Surface that are in `own_attributes`. */
    const PailInstance *plain_instance;
    unsigned own_attributes;
    PailStore *inherited;      /* holds all that the inherited state points to */
    const PailStore *ancestor; /* of the instance that it comes from */
    int counts[PAIL_GEOMETRY_KINDS];
    PailRecord records[];
} PailAddition;

void pail_addition_unref(PailAddition *addition);

typedef struct {
    GArray *requests; /* of PailLoggedRequest, from its EditBegin on */
    PailArena *arena; /* holds them */
    PailNames declarations;
    uint64_t declarations_digest;
    PailStore *declarations_store;

    /* The rest is of the last time that it was applied. */
    PailStore *store;
    int first_slots[PAIL_GEOMETRY_KINDS]; /* the sizes of the tables before it */
    PailAddition *addition;               /* or NULL */
    const char *replaced;                 /* the interned name in a "replace" block; or NULL */
    bool is_skipped; /* the next block to replace that object would start the same without it */
} PailLoggedBlock;

PailLoggedBlock *pail_logged_block_new(void);
void pail_logged_block_free(PailLoggedBlock *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailLoggedBlock, pail_logged_block_free)

static inline PailLoggedRequest *pail_logged_request(const PailLoggedBlock *block, guint index)
{
    return &g_array_index(block->requests, PailLoggedRequest, index);
}

/* It starts zeroed. */
typedef struct {
    GQueue blocks;
    size_t bytes, compacted_bytes;
} PailEditLog;

void pail_edit_log_clear(PailEditLog *log);
/* Takes `block`. */
void pail_edit_log_append(PailEditLog *log, PailLoggedBlock *block);

/* Does nothing until the log has doubled. `world` is the edited one, which loses the records of what is
 * dropped. */
void pail_edit_log_compact(PailEditLog *log, PailWorld *world, PailNameIndex *names);
