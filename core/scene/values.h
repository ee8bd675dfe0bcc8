/* Lists of named values, as shaders' arguments and attributes are kept. */
#pragma once

#include "base/arena.h"
#include "base/value.h"

/* `added` in place of the values of the same names. The result points to the data of both. */
PailValues pail_values_merge(PailValues values, PailValues added, PailArena *arena);

/* With data of their own. */
PailValues pail_values_copy(PailValues values, PailArena *arena);

/* The same names in the same order, with the same bits. */
bool pail_values_equal(PailValues a, PailValues b);
