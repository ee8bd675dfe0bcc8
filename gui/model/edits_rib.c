/* The reader is lax and knows only the writer's own forms. That is safe, because whatever it reads is written
 * again and compared. */
#include "model/edits_rib.h"

#include <float.h>
#include <string.h>

#define BLOCK_START "\nEditBegin "
#define STRING_PATTERN "\"(?:[^\"\\\\\\n]|\\\\.)*+\""
#define SOLO_MARK "#solo"

/* The blocks are those of the camera, the lights and solo. */
enum { LINE_WIDTH = 100, MOST_BLOCKS = 3 };

/* ---- Writing */

static void write_float(GString *text, float value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (int precision = FLT_DIG; precision <= FLT_DECIMAL_DIG; precision++) {
        g_autofree char *format = g_strdup_printf("%%.%dg", precision);
        if ((float)g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, format, value), NULL) == value)
            break;
    }
    g_string_append(text, digits);
}

static void write_floats(GString *text, const float *floats, int count)
{
    for (int i = 0; i < count; i++) {
        g_string_append(text, i > 0 ? " " : "");
        write_float(text, floats[i]);
    }
}

static void write_string(GString *text, const char *string)
{
    g_string_append_c(text, '"');
    for (const char *next = string; *next; next++) {
        if (g_ascii_iscntrl(*next))
            g_string_append_printf(text, "\\%03o", *next);
        else
            g_string_append_printf(text, *next == '"' || *next == '\\' ? "\\%c" : "%c", *next);
    }
    g_string_append_c(text, '"');
}

/* RIB makes no difference between a number and the string of its digits. */
static void write_handle(GString *text, const char *handle)
{
    size_t digits = strspn(handle, "0123456789");
    if (digits > 0 && digits <= FLT_DIG && !handle[digits] && (handle[0] != '0' || digits == 1))
        g_string_append(text, handle);
    else
        write_string(text, handle);
}

static void write_matrix(GString *text, const char *indent, const float matrix[16])
{
    for (int row = 0; row < 4; row++) {
        g_string_append_printf(text, "%s%s", indent, row == 0 ? "ConcatTransform [" : "                 ");
        write_floats(text, matrix + 4 * row, 4);
        g_string_append(text, row == 3 ? "]\n" : "\n");
    }
}

static void write_parameter(GString *text, const PailParameter *parameter)
{
    int length = parameter->count / pail_type_width(parameter->type);
    g_autoptr(GString) words = g_string_new(NULL);
    g_string_printf(words, "\"%s", pail_type_name(parameter->type));
    if (length > 1)
        g_string_append_printf(words, "[%d]", length);
    g_string_append_printf(words, " %s\" [", parameter->name);
    for (int i = 0; parameter->type == PAIL_TYPE_STRING && i < parameter->count; i++) {
        g_string_append(words, i > 0 ? " " : "");
        write_string(words, parameter->strings[i]);
    }
    if (parameter->type != PAIL_TYPE_STRING)
        write_floats(words, parameter->floats, parameter->count);
    bool fits = strlen(strrchr(text->str, '\n')) + words->len < LINE_WIDTH;
    g_string_append_printf(text, "%s%s]", fits ? " " : "\n      ", words->str);
}

static void write_light(GString *text, const PailLightInfo *change, PailChangeFlags flags)
{
    bool is_scoped = flags & (PAIL_CHANGE_SHADOWS | PAIL_CHANGE_PLACED);
    if (!is_scoped && !(flags & PAIL_CHANGE_ADDED) && change->parameter_count == 0)
        return;
    g_string_append(text, is_scoped ? "  AttributeBegin\n" : "");
    if (flags & PAIL_CHANGE_SHADOWS)
        g_string_append_printf(text, "    Attribute \"light\" \"shadows\" [\"%s\"]\n",
                               change->traced_shadows ? "on" : "off");
    if (flags & PAIL_CHANGE_PLACED)
        write_matrix(text, "    ", change->placement);
    g_string_append(text, is_scoped ? "    " : "  ");
    if (flags & PAIL_CHANGE_ADDED) {
        g_string_append(text, "LightSource ");
        write_string(text, change->shader);
    } else {
        g_string_append(text, "EditLight");
    }
    g_string_append_c(text, ' ');
    write_handle(text, change->handle);
    for (int i = 0; i < change->parameter_count; i++)
        write_parameter(text, &change->parameters[i]);
    g_string_append(text, is_scoped ? "\n  AttributeEnd\n" : "\n");
}

static void write_request(GString *text, const char *name, const char *handle, const char *rest)
{
    g_string_append_printf(text, "  %s ", name);
    write_handle(text, handle);
    g_string_append_printf(text, "%s\n", rest);
}

static void write_changes(GString *text, const PailEdits *edits)
{
    g_string_append(text, BLOCK_START "\"light\"\n");
    for (int i = 0; i < pail_rig_count(edits->changes); i++) {
        const PailLightInfo *change = pail_rig_light(edits->changes, i);
        PailChangeFlags flags = edits->flags->data[i];
        pail_assert(!(flags & PAIL_CHANGE_REMOVED) || flags == PAIL_CHANGE_REMOVED);
        write_light(text, change, flags);
        if (flags & PAIL_CHANGE_MUTED)
            write_request(text, "Illuminate", change->handle, change->muted ? " 0" : " 1");
        if (flags & PAIL_CHANGE_REMOVED)
            write_request(text, "RemoveLight", change->handle, "");
    }
    g_string_append(text, "EditEnd\n");
}

/* It has a block of its own, so that the lights' own mutes are still there when it ends. */
static void write_solo(GString *text, const char *solo, const PailRig *lights)
{
    g_string_append(text, BLOCK_START "\"light\"\n");
    write_request(text, "Illuminate", solo, " 1  " SOLO_MARK);
    int count = pail_rig_find(lights, solo) ? pail_rig_count(lights) : 0;
    for (int i = 0; i < count; i++)
        if (pail_rig_light(lights, i)->handle != solo)
            write_request(text, "Illuminate", pail_rig_light(lights, i)->handle, " 0");
    g_string_append(text, "EditEnd\n");
}

char *pail_edits_to_rib(const PailEdits *edits, const PailRig *lights)
{
    GString *text = g_string_new(NULL);
    if (edits->has_camera) {
        g_string_append(text, BLOCK_START "\"camera\"\n");
        write_matrix(text, "  ", edits->world_to_camera);
        g_string_append(text, "EditEnd\n");
    }
    if (pail_rig_count(edits->changes) > 0)
        write_changes(text, edits);
    if (edits->solo)
        write_solo(text, edits->solo, lights);
    return g_string_free(text, FALSE);
}

/* ---- Reading */

typedef struct {
    GPtrArray *tokens;
    guint next;
    PailEdits *edits;
    PailRig *solo_block; /* the lights that it names */
    PailChangeFlags scope_flags;
    PailLightInfo scope; /* the placement and shadows since AttributeBegin */
} Reader;

static GPtrArray *split_tokens(const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(STRING_PATTERN "|[][]|[^][\"\\s]+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(tokens, g_match_info_fetch(match, 0));
    return tokens;
}

/* Empty at the end. */
static const char *peek(const Reader *reader)
{
    return reader->next < reader->tokens->len ? reader->tokens->pdata[reader->next] : "";
}

static bool accept(Reader *reader, const char *token)
{
    bool matches = g_str_equal(peek(reader), token);
    reader->next += matches;
    return matches;
}

/* Interned, and without its quotes and escapes. */
static const char *token_value(const char *token)
{
    if (*token != '"')
        return g_intern_string(token);
    g_autofree char *quoted = g_strndup(token + 1, strlen(token) - 2), *value = g_strcompress(quoted);
    return g_intern_string(value);
}

static const char *read_value(Reader *reader)
{
    const char *token = peek(reader);
    reader->next++;
    return token_value(token);
}

/* Of floats, or of interned strings. */
static GArray *read_array(Reader *reader, bool of_strings)
{
    GArray *array = g_array_new(FALSE, TRUE, of_strings ? sizeof(char *) : sizeof(float));
    for (accept(reader, "["); *peek(reader) && !accept(reader, "]"); reader->next++) {
        if (of_strings)
            g_array_append_vals(array, &(const char *){token_value(peek(reader))}, 1);
        else
            g_array_append_vals(array, &(float){(float)g_ascii_strtod(peek(reader), NULL)}, 1);
    }
    return array;
}

static void read_matrix(Reader *reader, float matrix[16])
{
    g_autoptr(GArray) floats = g_array_set_size(read_array(reader, false), 16);
    memcpy(matrix, floats->data, sizeof(float[16]));
}

static void read_parameter(Reader *reader, PailLightInfo *change)
{
    const char *declaration = read_value(reader), *name = strchr(declaration, ' ');
    PailParameter parameter = {.name = name ? name + 1 : ""};
    while (parameter.type < PAIL_TYPE_INTEGER &&
           !g_str_has_prefix(declaration, pail_type_name(parameter.type)))
        parameter.type++;
    g_autoptr(GArray) values = read_array(reader, parameter.type == PAIL_TYPE_STRING);
    parameter.count = (int)values->len;
    if (parameter.type == PAIL_TYPE_STRING)
        parameter.strings = (const char *const *)values->data;
    else
        parameter.floats = (const float *)values->data;
    if (parameter.count > 0 && parameter.count % pail_type_width(parameter.type) == 0)
        pail_rig_set_parameter(reader->edits->changes, change, &parameter);
}

/* The change to the light that the next token names; NULL if a removal would meet another change. */
static PailLightInfo *read_handle(Reader *reader, PailChangeFlags flags)
{
    const char *handle = read_value(reader);
    if (pail_rig_find(reader->edits->changes, handle) &&
        (flags | pail_edits_flags(reader->edits, handle)) & PAIL_CHANGE_REMOVED)
        return NULL;
    return pail_edits_touch(reader->edits, handle, flags);
}

/* `shader` is NULL for EditLight. */
static bool read_light(Reader *reader, const char *shader)
{
    PailLightInfo *change = read_handle(reader, reader->scope_flags | (shader ? PAIL_CHANGE_ADDED : 0));
    if (!change)
        return false;
    if (shader)
        change->shader = shader;
    change->traced_shadows = reader->scope.traced_shadows;
    if (reader->scope_flags & PAIL_CHANGE_PLACED)
        memcpy(change->placement, reader->scope.placement, sizeof change->placement);
    while (*peek(reader) == '"')
        read_parameter(reader, change);
    return true;
}

static bool read_illuminate(Reader *reader)
{
    const char *handle = token_value(peek(reader));
    guint mark = reader->next + 2;
    if (mark < reader->tokens->len && g_str_equal(reader->tokens->pdata[mark], SOLO_MARK))
        reader->edits->solo = handle;
    if (reader->edits->solo) {
        pail_rig_add(reader->solo_block, &(PailLightInfo){.handle = handle});
        reader->next += 2;
        accept(reader, SOLO_MARK);
        return true;
    }
    PailLightInfo *change = read_handle(reader, PAIL_CHANGE_MUTED);
    if (change)
        change->muted = g_str_equal(read_value(reader), "0");
    return change != NULL;
}

/* False for a request that the writer never uses. */
static bool read_request(Reader *reader)
{
    if (accept(reader, "EditBegin")) {
        if (!g_str_equal(read_value(reader), "camera"))
            return true;
        reader->edits->has_camera = accept(reader, "ConcatTransform");
        read_matrix(reader, reader->edits->world_to_camera);
    } else if (accept(reader, "ConcatTransform")) {
        reader->scope_flags |= PAIL_CHANGE_PLACED;
        read_matrix(reader, reader->scope.placement);
    } else if (accept(reader, "Attribute")) {
        reader->scope_flags |= PAIL_CHANGE_SHADOWS;
        reader->next += 3;
        reader->scope.traced_shadows = g_str_equal(read_value(reader), "on");
        return accept(reader, "]");
    } else if (accept(reader, "AttributeEnd")) {
        reader->scope_flags = 0;
    } else if (accept(reader, "LightSource")) {
        return read_light(reader, read_value(reader));
    } else if (accept(reader, "EditLight")) {
        return read_light(reader, NULL);
    } else if (accept(reader, "Illuminate")) {
        return read_illuminate(reader);
    } else if (accept(reader, "RemoveLight")) {
        return read_handle(reader, PAIL_CHANGE_REMOVED) != NULL;
    } else {
        return accept(reader, "AttributeBegin") || accept(reader, "EditEnd");
    }
    return true;
}

/* NULL unless `text` is just what the writer makes of the result. */
static PailEdits *read_blocks(const char *text)
{
    g_autoptr(GPtrArray) tokens = split_tokens(text);
    g_autoptr(PailEdits) edits = pail_edits_new(NULL);
    g_autoptr(PailRig) solo_block = pail_rig_new(NULL, 0);
    Reader reader = {.tokens = tokens, .edits = edits, .solo_block = solo_block};
    while (*peek(&reader))
        if (!read_request(&reader))
            return NULL;
    g_autofree char *again = pail_edits_to_rib(edits, solo_block);
    return g_str_equal(again, text) ? g_steal_pointer(&edits) : NULL;
}

PailEdits *pail_edits_from_rib(const char *text, size_t *verbatim_length)
{
    PailEdits *edits = pail_edits_new(NULL);
    *verbatim_length = strlen(text);
    for (int blocks = 0; blocks < MOST_BLOCKS; blocks++) {
        const char *start = g_strrstr_len(text, (gssize)*verbatim_length, BLOCK_START);
        PailEdits *more = start ? read_blocks(start) : NULL;
        if (!more)
            break;
        pail_edits_unref(edits);
        edits = more;
        *verbatim_length = start - text;
    }
    return edits;
}

GHashTable *pail_edits_find_deleted(const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new("^ *Illuminate (" STRING_PATTERN "|[0-9]+) (0  # deleted\\r?$)?",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GHashTable *deleted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *handle = g_match_info_fetch(match, 1);
        if (g_match_info_get_match_count(match) > 2)
            g_hash_table_add(deleted, g_strdup(token_value(handle)));
        else
            g_hash_table_remove(deleted, token_value(handle));
    }
    return deleted;
}
