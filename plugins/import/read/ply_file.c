#include "read/ply_file.h"

#include <string.h>

typedef enum { INT8, UINT8, INT16, UINT16, INT32, UINT32, FLOAT32, FLOAT64, NO_TYPE } Type;

static const struct {
    const char *name, *old_name;
    size_t size;
    double full;
} types[] = {
    {"int8", "char", 1, 127},       {"uint8", "uchar", 1, 255},  {"int16", "short", 2, 32767},
    {"uint16", "ushort", 2, 65535}, {"int32", "int", 4, 255},    {"uint32", "uint", 4, 255},
    {"float32", "float", 4, 1},     {"float64", "double", 8, 1},
};

typedef struct {
    Type type, size_type;    /* the second is NO_TYPE but for a list */
    ImportPlyColumn *column; /* or NULL */
} Property;

typedef struct {
    char name[32];
    guint64 count;
    guint first, end; /* its properties */
} Element;

typedef struct {
    ImportPly *ply;
    const char *wanted;
    const char *cursor, *end;
    bool is_binary, is_swapped;
    GArray *elements, *properties;
} Parser;

static void column_free(void *data)
{
    ImportPlyColumn *column = data;
    g_array_unref(column->values);
    g_clear_pointer(&column->sizes, g_array_unref);
    g_free(column);
}

void import_ply_free(ImportPly *ply)
{
    g_hash_table_unref(ply->columns);
    g_free(ply->texture);
    g_free(ply);
}

/* ---- The header */

static Type find_type(const char *name)
{
    Type type = 0;
    while (type < NO_TYPE && !g_str_equal(name, types[type].name) && !g_str_equal(name, types[type].old_name))
        type++;
    return type;
}

static bool add_property(Parser *parser, char **words, guint count)
{
    bool is_list = count == 5 && g_str_equal(words[1], "list");
    if (parser->elements->len == 0 || (count != 3 && !is_list))
        return false;
    Property property = {find_type(words[count - 2]), is_list ? find_type(words[2]) : NO_TYPE, NULL};
    if (property.type == NO_TYPE || (is_list && property.size_type == NO_TYPE))
        return false;
    Element *element = &g_array_index(parser->elements, Element, parser->elements->len - 1);
    g_autofree char *key = g_strjoin(" ", element->name, words[count - 1], NULL);
    if (g_regex_match_simple(parser->wanted, key, G_REGEX_RAW, 0) &&
        !g_hash_table_contains(parser->ply->columns, key)) {
        property.column = g_new(ImportPlyColumn, 1);
        *property.column = (ImportPlyColumn){g_array_new(false, false, sizeof(double)),
                                             is_list ? g_array_new(false, false, sizeof(uint32_t)) : NULL,
                                             types[property.type].full};
        g_hash_table_insert(parser->ply->columns, g_steal_pointer(&key), property.column);
    }
    element->end = g_array_append_val(parser->properties, property)->len;
    return true;
}

/* A line of an unknown kind is taken for a comment, as some programs write them without the keyword. */
static bool parse_header_line(Parser *parser, char *line)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s+", line, G_REGEX_RAW, 0);
    guint count = g_strv_length(words);
    if (count >= 3 && g_str_equal(words[0], "comment") && g_str_equal(words[1], "TextureFile") &&
        !parser->ply->texture)
        parser->ply->texture = g_strchug(g_strdup(strstr(line, words[1]) + strlen(words[1])));
    if (count >= 2 && g_str_equal(words[0], "format")) {
        parser->is_binary = g_str_has_prefix(words[1], "binary_");
        parser->is_swapped = g_str_equal(words[1], "binary_big_endian") != (G_BYTE_ORDER == G_BIG_ENDIAN);
        return parser->is_binary || g_str_equal(words[1], "ascii");
    }
    if (count >= 1 && g_str_equal(words[0], "element")) {
        Element element = {.first = parser->properties->len, .end = parser->properties->len};
        if (count != 3 || !g_ascii_string_to_unsigned(words[2], 10, 0, G_MAXUINT32, &element.count, NULL))
            return false;
        g_strlcpy(element.name, words[1], sizeof element.name);
        g_array_append_val(parser->elements, element);
    }
    /* To skip a property that is mistyped, as with a no-break space, would shift all the columns after it. */
    return !g_str_has_prefix(line, "property") ||
           (g_str_equal(words[0], "property") && add_property(parser, words, count));
}

static bool parse_header(Parser *parser, GError **error)
{
    if (parser->end - parser->cursor < 3 || g_ascii_strncasecmp(parser->cursor, "ply", 3) != 0)
        return pail_fail(error, "it does not start with \"ply\"");
    while (parser->cursor < parser->end) {
        const char *start = parser->cursor, *stop = start;
        while (stop < parser->end && *stop != '\n' && *stop != '\r')
            stop++;
        parser->cursor =
            MIN(stop + 1 + (parser->end - stop > 1 && stop[0] == '\r' && stop[1] == '\n'), parser->end);
        g_autofree char *line = g_strstrip(g_strndup(start, stop - start));
        if (g_str_equal(line, "end_header"))
            return true;
        if (!parse_header_line(parser, line))
            return pail_fail(error, "its header has the faulty line \"%.80s\"", line);
    }
    return pail_fail(error, "the file is cut short in its header");
}

/* ---- The data */

static bool read_binary(Parser *parser, Type type, double *value)
{
    union {
        char bytes[8];
        int8_t int8;
        uint8_t uint8;
        int16_t int16;
        uint16_t uint16;
        int32_t int32;
        uint32_t uint32;
        float float32;
        double float64;
    } as = {0};
    size_t size = types[type].size;
    if ((size_t)(parser->end - parser->cursor) < size) {
        parser->cursor = parser->end;
        return false;
    }
    for (size_t i = 0; i < size; i++)
        as.bytes[parser->is_swapped ? size - 1 - i : i] = *parser->cursor++;
    *value = (const double[]){as.int8,  as.uint8,  as.int16,   as.uint16,
                              as.int32, as.uint32, as.float32, as.float64}[type];
    return true;
}

static bool read_ascii(Parser *parser, double *value)
{
    while (parser->cursor < parser->end && g_ascii_isspace(*parser->cursor))
        parser->cursor++;
    char word[64], *end = NULL;
    size_t length = 0;
    for (; length + 1 < sizeof word && parser->cursor + length < parser->end &&
           !g_ascii_isspace(parser->cursor[length]);
         length++)
        word[length] = parser->cursor[length];
    word[length] = '\0';
    *value = g_ascii_strtod(word, &end);
    if (length == 0 || end != word + length)
        return false;
    parser->cursor += length;
    return true;
}

static bool read_number(Parser *parser, Type type, double *value)
{
    return parser->is_binary ? read_binary(parser, type, value) : read_ascii(parser, value);
}

static bool read_property(Parser *parser, const Property *property)
{
    double size = 1, value = 0;
    if (property->size_type != NO_TYPE &&
        (!read_number(parser, property->size_type, &size) || !(size >= 0 && size <= G_MAXINT)))
        return false;
    uint32_t count = (uint32_t)size;
    if (property->column && property->column->sizes)
        g_array_append_val(property->column->sizes, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!read_number(parser, property->type, &value))
            return false;
        if (property->column)
            g_array_append_val(property->column->values, value);
    }
    return true;
}

static bool read_element(Parser *parser, const Element *element, GError **error)
{
    for (guint64 row = 0; element->first < element->end && row < element->count; row++)
        for (guint i = element->first; i < element->end; i++)
            if (!read_property(parser, &g_array_index(parser->properties, Property, i)))
                return pail_fail(error, "%s %s %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT,
                                 parser->cursor == parser->end ? "the file is cut short in"
                                                               : "there is a faulty number in",
                                 element->name, row + 1, element->count);
    return true;
}

ImportPly *import_ply_parse(GBytes *bytes, const char *wanted, GError **error)
{
    g_autoptr(ImportPly) ply = g_new0(ImportPly, 1);
    ply->columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, column_free);
    g_autoptr(GArray) elements = g_array_new(false, false, sizeof(Element));
    g_autoptr(GArray) properties = g_array_new(false, false, sizeof(Property));
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    Parser parser = {ply, wanted, data, data + size, .elements = elements, .properties = properties};
    bool ok = parse_header(&parser, error);
    for (guint i = 0; ok && i < elements->len; i++)
        ok = read_element(&parser, &g_array_index(elements, Element, i), error);
    return ok ? g_steal_pointer(&ply) : NULL;
}
