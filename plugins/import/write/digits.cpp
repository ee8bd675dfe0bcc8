#include "write/digits.h"

#include <charconv>

char *import_digits_of_float(char *text, float number)
{
    return std::to_chars(text, text + IMPORT_DIGITS_SIZE, number).ptr;
}

char *import_digits_of_index(char *text, uint32_t number)
{
    return std::to_chars(text, text + IMPORT_DIGITS_SIZE, number).ptr;
}
