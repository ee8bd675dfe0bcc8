/* Declarations such as "varying float[2] st". */
#pragma once

#include "base/value.h"

/* The variables that need no Declare. Ends with NULL. */
extern const char *const pail_standard_declarations[];

/* Reads [class] type [n] into a declaration that is zero but for its name. If that is NULL too, the name
 * comes last, and `intern` keeps it. */
bool pail_declaration_parse(const char *text, PailValue *declaration,
                            const char *(*intern)(const char *name));
