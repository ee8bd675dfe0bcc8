#include "rib/writer.h"

#include "base/assert.h"

#include <float.h>
#include <math.h>
#include <pail/ri.h>
#include <string.h>

static void separate(GString *rib)
{
    int last = rib->len > 0 ? rib->str[rib->len - 1] : ' ';
    if (last != ' ' && last != '\n' && last != '[')
        g_string_append_c(rib, ' ');
}

/* ---- Numbers */

/* Writes `magnitude` / 10^`places`, less the zeros that would end its fraction. */
static void write_decimal(GString *rib, bool negative, uint64_t magnitude, int places)
{
    for (; places > 0 && magnitude % 10 == 0; places--)
        magnitude /= 10;
    char text[32], *end = text + sizeof text, *start = end;
    for (int place = 0; magnitude > 0 || place <= places; place++, magnitude /= 10) {
        if (place == places && places > 0)
            *--start = '.';
        *--start = (char)('0' + magnitude % 10);
    }
    if (negative)
        *--start = '-';
    separate(rib);
    g_string_append_len(rib, start, end - start);
}

void pail_rib_write_integer(GString *rib, int number)
{
    write_decimal(rib, number < 0, llabs(number), 0);
}

/* The range in which "%g" needs no exponent holds nearly all of a mesh, and printf() would take most of the
 * time of converting a model. Here a float times a power of ten is exact as a double, so the digits are
 * printf()'s, and the quotient is the reader's. */
static bool write_without_exponent(GString *rib, float number)
{
    static const double tens[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    enum { MOST_LEADING_ZEROS = 3 };
    double magnitude = fabsf(number);
    int places = 0;
    while (places <= FLT_DIG + MOST_LEADING_ZEROS && magnitude * tens[places] < tens[FLT_DIG - 1])
        places++;
    if (magnitude >= tens[FLT_DIG] || (places > FLT_DIG + MOST_LEADING_ZEROS && number != 0))
        return false;
    while ((float)(rint(magnitude * tens[places]) / tens[places]) != magnitude)
        places++;
    write_decimal(rib, signbit(number), (uint64_t)rint(magnitude * tens[places]), places);
    return true;
}

/* As the first of "%.6g" to "%.9g" that reads back. Stored files of edits are compared with this text. */
void pail_rib_write_float(GString *rib, float number)
{
    static const char *const formats[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
    if (!isfinite(number))
        number = isnan(number) ? 0 : copysignf(RI_INFINITY, number);
    if (write_without_exponent(rib, number))
        return;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if ((float)g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], number), NULL) == number)
            break;
    separate(rib);
    g_string_append(rib, text);
}

void pail_rib_write_floats(GString *rib, const float *numbers, int count)
{
    for (int i = 0; i < count; i++)
        pail_rib_write_float(rib, numbers[i]);
}

/* ---- Strings */

void pail_rib_write_string(GString *rib, const char *string)
{
    separate(rib);
    g_string_append_c(rib, '"');
    for (const char *next = string ? string : ""; *next; next++) {
        if (*next == '"' || *next == '\\')
            g_string_append_c(rib, '\\');
        if (g_ascii_iscntrl(*next))
            g_string_append_printf(rib, "\\%03o", *next);
        else
            g_string_append_c(rib, *next);
    }
    g_string_append_c(rib, '"');
}

void pail_rib_write_handle(GString *rib, const char *handle)
{
    size_t digits = strspn(handle, "0123456789");
    if (digits == 0 || digits > FLT_DIG || handle[digits] || (handle[0] == '0' && digits > 1)) {
        pail_rib_write_string(rib, handle);
        return;
    }
    separate(rib);
    g_string_append(rib, handle);
}

/* ---- Arrays */

static void open_array(GString *rib)
{
    separate(rib);
    g_string_append_c(rib, '[');
}

void pail_rib_write_string_array(GString *rib, const char *const *strings, int count)
{
    open_array(rib);
    for (int i = 0; i < count; i++)
        pail_rib_write_string(rib, strings[i]);
    g_string_append_c(rib, ']');
}

void pail_rib_write_integer_array(GString *rib, const int *numbers, int count)
{
    open_array(rib);
    for (int i = 0; i < count; i++)
        pail_rib_write_integer(rib, numbers[i]);
    g_string_append_c(rib, ']');
}

void pail_rib_write_float_array(GString *rib, const float *numbers, int count)
{
    open_array(rib);
    pail_rib_write_floats(rib, numbers, count);
    g_string_append_c(rib, ']');
}

/* ---- Parameter lists */

void pail_rib_write_parameter(GString *rib, const PailParameter *parameter)
{
    const char *type = pail_type_name(parameter->type);
    int length = parameter->count / pail_type_width(parameter->type);
    g_autofree char *token = length > 1 ? g_strdup_printf("%s[%d] %s", type, length, parameter->name)
                                        : g_strdup_printf("%s %s", type, parameter->name);
    pail_rib_write_string(rib, token);
    if (parameter->type == PAIL_TYPE_STRING)
        pail_rib_write_string_array(rib, parameter->strings, parameter->count);
    else
        pail_rib_write_float_array(rib, parameter->floats, parameter->count);
}

void pail_rib_write_string_parameter(GString *rib, const char *token, const char *value)
{
    pail_rib_write_string(rib, token);
    pail_rib_write_string(rib, value);
}

void pail_rib_write_float_parameter(GString *rib, const char *token, float value)
{
    pail_rib_write_string(rib, token);
    pail_rib_write_float_array(rib, &value, 1);
}

void pail_rib_write_vec3_parameter(GString *rib, const char *token, PailVec3 value)
{
    pail_rib_write_string(rib, token);
    pail_rib_write_float_array(rib, (const float[]){value.x, value.y, value.z}, 3);
}

/* ---- Whole lines */

void pail_rib_write_motion_begin(GString *rib, int key_count)
{
    if (key_count < 2)
        return;
    g_string_append(rib, "MotionBegin [");
    for (int key = 0; key < key_count; key++)
        pail_rib_write_float(rib, (float)key / (float)(key_count - 1));
    g_string_append(rib, "]\n");
}

void pail_rib_write_motion_end(GString *rib, int key_count)
{
    g_string_append(rib, key_count < 2 ? "" : "MotionEnd\n");
}

void pail_rib_write_transform(GString *rib, const char *request, const float *matrices, int key_count)
{
    pail_rib_write_motion_begin(rib, key_count);
    for (int key = 0; key < key_count; key++, matrices += 16) {
        g_string_append(rib, request);
        pail_rib_write_float_array(rib, matrices, 16);
        g_string_append_c(rib, '\n');
    }
    pail_rib_write_motion_end(rib, key_count);
}

void pail_rib_write_identifier(GString *rib, const char *token, const char *value)
{
    g_string_append(rib, "Attribute \"identifier\"");
    pail_rib_write_string_parameter(rib, token, value);
    g_string_append_c(rib, '\n');
}

void pail_rib_flush(GString *rib, FILE *file)
{
    pail_assert(rib->len == 0 || rib->str[rib->len - 1] == '\n');
    fwrite(rib->str, 1, rib->len, file);
    g_string_truncate(rib, 0);
}
