/* Declarations such as "varying float[2] st". */
#pragma once

#include "base/value.h"

/* The variables that need no Declare. Ends with NULL. */
extern const char *const pail_standard_declarations[];

/* Reads [class] type [n], and then the name unless the declaration, otherwise zero, has one already. */
bool pail_declaration_parse(const char *text, PailValue *declaration);
