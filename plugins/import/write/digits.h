/* Numbers as text, many times faster than printf() makes it. */
#pragma once

#include <glib.h>
#include <stdint.h>

G_BEGIN_DECLS

enum { IMPORT_DIGITS_SIZE = 24 };

/* Each fills at most IMPORT_DIGITS_SIZE bytes, and returns their end. A float gets the fewest digits that
 * read back as it. */
char *import_digits_of_float(char *text, float number);
char *import_digits_of_index(char *text, uint32_t number);

G_END_DECLS
