/* Interned strings, which compare as pointers and last only as long as something holds them.
 *
 * A string is held by every set that is open, on any thread, when it is interned. So code that interns need
 * not know on whose behalf it runs: whoever starts the work opens a set, and keeps that set for as long as
 * the results. With no set open, the string lasts as long as the process. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* NULL stays NULL. */
const char *pail_intern(const char *text);
/* For a name that Pail itself spells. It lasts as long as the process. */
const char *pail_intern_static(const char *text);

/* A float holds any id exactly. */
enum { PAIL_STRING_ID_LIMIT = 1 << 24 };

/* Interns `text`, and gives it a number for as long as it lasts; 0 if none is left. */
uint32_t pail_string_id(const char *text);
/* NULL if no string has it. Takes no lock. */
const char *pail_string_from_id(uint32_t id);

typedef struct PailStringSet PailStringSet;

/* When the set is freed, its strings pass to `heir`, unless that is NULL. */
PailStringSet *pail_string_set_new(PailStringSet *heir);
void pail_string_set_free(PailStringSet *set);
void pail_string_set_clear(PailStringSet *set);
int pail_string_set_size(PailStringSet *set);

/* These nest, and take NULL. */
typedef PailStringSet PailOpenStringSet;
PailOpenStringSet *pail_string_set_open(PailStringSet *set);
void pail_string_set_close(PailOpenStringSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailOpenStringSet, pail_string_set_close)

/* Keeps the set open until the end of the enclosing block. */
#define PAIL_HOLD_STRINGS_IN(set)                                                                            \
    g_autoptr(PailOpenStringSet) G_PASTE(open_set_, __LINE__) G_GNUC_UNUSED = pail_string_set_open(set)
