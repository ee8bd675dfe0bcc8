/* The layout of the RIB that the viewer writes, and reads back. The reading is lax and knows only the
 * writer's own forms. That is safe, because whatever is read is written again and compared. */
#pragma once

#include "rib/writer.h"

#define PAIL_BLOCK_START "\nEditBegin "
#define PAIL_STRING_PATTERN "\"(?:[^\"\\\\\\n]|\\\\.)*+\""

/* As a ConcatTransform of four lines. */
void pail_text_write_matrix(GString *text, const char *indent, const float matrix[16]);
/* After a space or on a new line. */
void pail_text_write_parameter(GString *text, const PailParameter *parameter);

typedef struct {
    GPtrArray *list; /* the caller's to free */
    guint next;
} PailTokens;

PailTokens pail_text_split(const char *text);
/* Empty at the end. */
const char *pail_text_peek(const PailTokens *tokens);
/* Takes the next one if it is `token`. */
bool pail_text_accept(PailTokens *tokens, const char *token);
/* These two are interned, and without their quotes and escapes. */
const char *pail_text_token_value(const char *token);
const char *pail_text_read_value(PailTokens *tokens);
void pail_text_read_matrix(PailTokens *tokens, float matrix[16]);
/* Those without brackets that come next. Returns their count. */
int pail_text_read_numbers(PailTokens *tokens, float floats[16]);
/* Returns what holds its values. */
GArray *pail_text_read_parameter(PailTokens *tokens, PailParameter *parameter);
