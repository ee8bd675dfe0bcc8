/* Strings in a program, and the built-ins on them. A string is a float that numbers an interned text, so
 * that it is copied, chosen and compared like any other value. The empty string is 0. */
#pragma once

#include "base/strings.h"
#include "sl/program.h"

/* Takes a lock. */
static inline float pail_sl_string_id(const char *text)
{
    return *text ? (float)pail_string_id(text) : 0;
}

/* Interned. Takes no lock. */
static inline const char *pail_sl_string_text(float id)
{
    const char *text = id >= 1 && id < PAIL_STRING_ID_LIMIT ? pail_string_from_id((uint32_t)id) : NULL;
    return text ? text : "";
}

/* Appends what format() gives for `instruction`, whose operands have these values at one point. A
 * conversion prints its argument as the type that it has, so no pattern can read what is not there. */
void pail_sl_format(GString *text, const PailInstruction *instruction, const float *operands);

/* The same for FORMAT or CONCAT, cut to the limit for a string. To be freed. */
char *pail_sl_make_string(const PailInstruction *instruction, const float *operands);

/* 1 if the regular expression occurs in `subject`, 0 if not, and -1 if it is malformed or too slow. */
int pail_sl_match(const char *pattern, const char *subject);
