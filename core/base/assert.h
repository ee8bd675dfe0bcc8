/* Invariants, stated where they are relied on. Debug and sanitizer builds define PAIL_ASSERTIONS and check
 * them. A release build compiles the condition but never evaluates it, so it must have no side effects.
 * What a user can get wrong is a diagnostic or a GError, never an assertion. */
#pragma once

#include <glib.h>

#ifdef PAIL_ASSERTIONS
#define pail_assert(condition)                                                                               \
    (G_LIKELY(condition) ? (void)0                                                                           \
                         : g_assertion_message_expr("pail", __FILE__, __LINE__, G_STRFUNC, #condition))
#else
#define pail_assert(condition) ((void)(0 && (condition)))
#endif
