/* Lists of names, and the expressions that choose by them: among lights by their categories, and among
 * objects by their groups. Commas or spaces part the names of a list. */
#pragma once

#include <stdbool.h>

/* `wanted` is a name, or -name for the lists without it; & joins these, and | or a comma joins those.
 * A star stands for any name, and an empty expression takes all. `list` may be NULL. */
bool pail_categories_match(const char *wanted, const char *list);

/* The names in `given`; or after a leading + or -, `list` with or without them. Interned, or NULL for none.
 */
const char *pail_categories_change(const char *list, const char *given);
