/* Counted memory for one lifetime of a scene: a job, a world, an inline archive or one record. */
#pragma once

#include "base/arena.h"
#include "base/strings.h"

#include <stdbool.h>

typedef struct {
    PailArena *arena;
    gatomicrefcount references;
    GMutex lock;
    GHashTable *owned; /* or NULL */
} PailStore;

/* `parent`, which may be NULL, lives at least as long as the new store. */
PailStore *pail_store_new(PailStore *parent);
PailStore *pail_store_ref(PailStore *store);
void pail_store_unref(PailStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailStore, pail_store_unref)

/* Any thread may call these two, also twice with the same thing. `other` may be NULL. */
void pail_store_hold(PailStore *store, PailStore *other);
bool pail_store_own(PailStore *store, void *object, GDestroyNotify destroy);

/* A new set, which is freed with the store. */
PailStringSet *pail_store_own_strings(PailStore *store, PailStringSet *heir);

#define pail_store_keep(store, value) pail_arena_copy((store)->arena, &(value), sizeof(value))
