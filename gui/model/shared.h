/* Values that several threads hold, each in a GAtomicRcBox. */
#pragma once

#include <glib.h>

/* For a type with a prefix_unref(), defines its g_autoptr, prefix_ref(), and prefix_set(), which makes
 * `*holder` a reference to `value`. Either of those two may be NULL. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `Type` is a type */
#define PAIL_DEFINE_SHARED(Type, prefix)                                                                     \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, prefix##_unref)                                                      \
    static inline Type *prefix##_ref(Type *value)                                                            \
    {                                                                                                        \
        return g_atomic_rc_box_acquire(value);                                                               \
    }                                                                                                        \
    static inline void prefix##_set(Type **holder, Type *value)                                              \
    {                                                                                                        \
        Type *old = *holder;                                                                                 \
        *holder = value ? prefix##_ref(value) : NULL;                                                        \
        if (old)                                                                                             \
            prefix##_unref(old);                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
