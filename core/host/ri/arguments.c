/* Gathers the arguments of a call, and keeps the declarations that say what a parameter's pointer points to.
 */
#include "base/assert.h"
#include "base/const.h"
#include "host/ri/context.h"
#include "rib/declaration.h"

#include <math.h>
#include <string.h>

/* ---- Declarations */

/* RIB shows whether a value is text and how long it is. C does not, so more is declared here. */
static const char *const standard_parameters[] = {"float Ka",
                                                  "float Kd",
                                                  "float Ks",
                                                  "float Kr",
                                                  "float Km",
                                                  "float roughness",
                                                  "color specularcolor",
                                                  "string texturename",
                                                  "float intensity",
                                                  "color lightcolor",
                                                  "point from",
                                                  "point to",
                                                  "float coneangle",
                                                  "float conedeltaangle",
                                                  "float beamdistribution",
                                                  "float mindistance",
                                                  "float maxdistance",
                                                  "float distance",
                                                  "color background",
                                                  "color bgcolor",
                                                  "float amplitude",
                                                  "float fov",
                                                  "integer[2] origin",
                                                  "float[4] quantize",
                                                  "float dither",
                                                  "string compression",
                                                  "string name",
                                                  "string shadinggroup",
                                                  "float sphere",
                                                  "string coordinatesystem",
                                                  "string sense",
                                                  "string shadows",
                                                  "string shader",
                                                  "string texture",
                                                  "string archive",
                                                  "string procedural",
                                                  "string display",
                                                  "string resource",
                                                  "integer[2] bucketsize",
                                                  "integer gridsize",
                                                  "integer texturememory",
                                                  "integer eyesplits",
                                                  "color zthreshold",
                                                  "float bias",
                                                  "float bias0",
                                                  "float bias1",
                                                  "integer maxdepth",
                                                  "integer jitter",
                                                  "string depthfilter",
                                                  NULL};

/* `name` is NULL if the text holds it. */
static bool declare(GHashTable *declarations, const char *name, const char *text)
{
    PailValue declaration = {.name = g_intern_string(name)};
    if (!pail_declaration_parse(text, &declaration, g_intern_string))
        return false;
    g_hash_table_insert(declarations, pail_unconst(declaration.name),
                        g_memdup2(&declaration, sizeof declaration));
    return true;
}

GHashTable *pail_ri_declarations_new(void)
{
    GHashTable *declarations = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (const char *const *text = pail_standard_declarations; *text; text++)
        declare(declarations, NULL, *text);
    for (const char *const *text = standard_parameters; *text; text++)
        declare(declarations, NULL, *text);
    return declarations;
}

RtToken RiDeclare(RtConstToken name, RtConstToken declaration)
{
    PailRiContext *context = pail_ri_context();
    if (context && name && declaration && !declare(context->declarations, name, declaration)) {
        pail_ri_fault(RIE_SYNTAX, "Declare: \"%s\" is no declaration", declaration);
        return RI_NULL;
    }
    if (name && declaration)
        pail_ri_write("Declare", NULL, "ss", name, declaration);
    return pail_unconst(g_intern_string(name));
}

/* ---- Arguments */

/* The most that a call has before its parameter list. */
enum { MAX_ARGUMENTS = 16 };

/* Room for an argument that was passed by value. */
typedef union {
    RtInt integer;
    RtFloat number;
    const char *string;
} Scalar;

static int gather_arguments(const PailRiContext *context, const char *format, va_list given,
                            PailRiArgument *arguments, Scalar *scalars)
{
    int count = 0;
    for (char code; (code = format[count]); count++) {
        PailRiArgument *argument = &arguments[count];
        char kind = g_ascii_tolower(code);
        *argument = (PailRiArgument){kind == 'i'   ? PAIL_RI_INTEGERS
                                     : kind == 's' ? PAIL_RI_STRINGS
                                                   : PAIL_RI_FLOATS,
                                     code != kind || code == 'c', 1, &scalars[count]};
        if (argument->is_array) {
            argument->length = code == 'c' ? context->state.color_samples : va_arg(given, int);
            argument->items = va_arg(given, const void *);
        } else if (code == 'i') {
            scalars[count].integer = va_arg(given, int);
        } else if (code == 'f') {
            scalars[count].number = (float)va_arg(given, double);
        } else {
            scalars[count].string = va_arg(given, const char *);
        }
    }
    return count;
}

static const char *discard_name(G_GNUC_UNUSED const char *name)
{
    return "";
}

/* Fills a pair of arguments, and returns 2; or 0 if the parameter is left out. */
static int gather_parameter(const PailRiContext *context, const char *request, const PailRiList *list,
                            int index, PailRiArgument pair[2])
{
    const char *token = list->tokens[index] ? list->tokens[index] : "";
    const PailValue *known = g_hash_table_lookup(context->declarations, token);
    PailValue declaration = known ? *known : (PailValue){0};
    if (!known && !pail_declaration_parse(token, &declaration, discard_name))
        return pail_ri_fault(RIE_BADTOKEN, "%s: \"%s\" is not declared, and is left out", request, token);
    const int elements[] = {
        1, list->uniform, list->varying, list->vertex, list->face_varying, list->face_varying};
    int width = pail_value_width(&declaration);
    if (declaration.type == PAIL_TYPE_COLOR)
        width = width / 3 * context->state.color_samples;
    pair[0] = (PailRiArgument){PAIL_RI_STRINGS, false, 1, &list->tokens[index]};
    pair[1] = (PailRiArgument){declaration.type == PAIL_TYPE_STRING    ? PAIL_RI_STRINGS
                               : declaration.type == PAIL_TYPE_INTEGER ? PAIL_RI_INTEGERS
                                                                       : PAIL_RI_FLOATS,
                               true, elements[declaration.storage] * width, list->values[index]};
    return 2;
}

static bool check_argument(const char *request, const PailRiArgument *argument)
{
    if (argument->length < 0 || (argument->length > 0 && !argument->items))
        return pail_ri_fault(RIE_MISSINGDATA, "%s: an array is NULL, or its length negative", request);
    for (int i = 0; argument->kind == PAIL_RI_FLOATS && i < argument->length; i++)
        if (isnan(((const RtFloat *)argument->items)[i]))
            return pail_ri_fault(RIE_RANGE, "%s: a number is NaN", request);
    return true;
}

/* ---- Calls */

bool pail_ri_write(const char *name, const PailRiList *list, const char *format, ...)
{
    PailRiContext *context = pail_ri_context();
    if (!context)
        return pail_ri_fault(RIE_NOTSTARTED, "%s: RiBegin must come first", name);
    pail_assert(strlen(format) <= MAX_ARGUMENTS);
    int parameter_count = list ? MAX(list->count, 0) : 0;
    g_autofree PailRiArgument *arguments = g_new(PailRiArgument, MAX_ARGUMENTS + 2 * (size_t)parameter_count);
    Scalar scalars[MAX_ARGUMENTS];
    va_list given;
    va_start(given, format);
    int count = gather_arguments(context, format, given, arguments, scalars);
    va_end(given);
    for (int i = 0; i < parameter_count; i++)
        count += gather_parameter(context, name, list, i, arguments + count);
    for (int i = 0; i < count; i++)
        if (!check_argument(name, &arguments[i]))
            return false;
    context->outlet->put_call(context->outlet, &(PailRiCall){name, arguments, count});
    return true;
}

RtVoid RiArchiveRecord(RtConstToken type, const char *format, ...)
{
    PailRiContext *context = pail_ri_context();
    if (!context) {
        pail_ri_fault(RIE_NOTSTARTED, "ArchiveRecord: RiBegin must come first");
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *record = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_strcmp0(type, RI_VERBATIM) == 0) {
        context->outlet->put_text(context->outlet, record);
        return;
    }
    /* Every line gets its mark, so that no part of a comment becomes a request. */
    g_auto(GStrv) lines = g_strsplit_set(record, "\r\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *comment =
            g_strconcat(g_strcmp0(type, RI_STRUCTURE) == 0 ? "##" : "#", *line, "\n", NULL);
        context->outlet->put_text(context->outlet, comment);
    }
}
