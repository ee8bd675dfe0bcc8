/* GKeyFile knows no line numbers, and merges repeated groups and keys in silence. So it is given one line
 * at a time: the syntax stays GLib's, and each fault has its place. */
#include "keyfile.h"

#include <math.h>
#include <string.h>

#include "base/const.h"

enum { MAX_KEYS = 32, MAX_LINES = 1000000 };

static void clear_entry(void *data)
{
    Light2dEntry *entry = data;
    g_free(entry->key);
    g_strfreev(entry->items);
}

static void free_group(void *data)
{
    Light2dGroup *group = data;
    g_free(group->kind);
    g_free(group->name);
    g_array_unref(group->entries);
    g_free(group);
}

/* ---- Lines */

typedef struct {
    GKeyFile *syntax;
    GPtrArray *groups;
    Light2dLog *log;
    int line;
} Parser;

static bool parse_heading(Parser *parser, const char *text)
{
    if (!g_key_file_load_from_data(parser->syntax, text, -1, G_KEY_FILE_NONE, NULL))
        return false;
    g_autofree char *heading = g_key_file_get_start_group(parser->syntax);
    if (!heading)
        return false;
    size_t kind_length = strcspn(g_strstrip(heading), " \t");
    Light2dGroup *group = g_new(Light2dGroup, 1);
    *group = (Light2dGroup){g_strndup(heading, kind_length), g_strchug(g_strdup(heading + kind_length)),
                            parser->line, g_array_new(false, false, sizeof(Light2dEntry)), parser->log};
    g_array_set_clear_func(group->entries, clear_entry);
    g_ptr_array_add(parser->groups, group);
    return true;
}

static void add_entry(Parser *parser, Light2dEntry entry)
{
    GPtrArray *groups = parser->groups;
    Light2dGroup *group = groups->len ? groups->pdata[groups->len - 1] : NULL;
    const Light2dEntry *earlier = group ? light2d_group_find(group, entry.key) : NULL;
    if (!group) {
        light2d_error(parser->log, entry.line, "the key \"%s\" comes before any [group]", entry.key);
    } else if (earlier) {
        light2d_error(parser->log, entry.line, "the key \"%s\" is already set on line %d", entry.key,
                      earlier->line);
    } else if (group->entries->len == MAX_KEYS) {
        light2d_error(parser->log, entry.line, "a group may have at most %d keys", MAX_KEYS);
    } else {
        g_array_append_val(group->entries, entry);
        return;
    }
    clear_entry(&entry);
}

static bool parse_entry(Parser *parser, const char *text)
{
    g_autofree char *file = g_strconcat("[line]\n", text, NULL);
    if (!g_key_file_load_from_data(parser->syntax, file, -1, G_KEY_FILE_KEEP_TRANSLATIONS, NULL))
        return false;
    g_auto(GStrv) keys = g_key_file_get_keys(parser->syntax, "line", NULL, NULL);
    gsize count = 0;
    GStrv items = keys[0] ? g_key_file_get_string_list(parser->syntax, "line", keys[0], &count, NULL) : NULL;
    if (!items)
        return false;
    for (gsize i = 0; i < count; i++)
        g_strstrip(items[i]);
    for (; count > 0 && !*items[count - 1]; count--)
        g_clear_pointer(&items[count - 1], g_free);
    add_entry(parser, (Light2dEntry){g_strdup(keys[0]), items, parser->line});
    return true;
}

/* Without its comment, which starts at a # that begins a word, and with plain spaces for no-break ones. */
static char *clean_line(const char *start, size_t length)
{
    g_autofree char *valid = g_utf8_make_valid(start, (gssize)length);
    GString *line = g_string_new(valid);
    g_string_replace(line, "\u00a0", " ", 0);
    for (gsize i = 0; i < line->len; i++)
        if (line->str[i] == '#' && (i == 0 || g_ascii_isspace(line->str[i - 1])))
            g_string_truncate(line, i);
    char *text = g_string_free(line, false);
    return g_strstrip(text);
}

static void parse_line(Parser *parser, const char *start, size_t length)
{
    g_autofree char *text = clean_line(start, length);
    if (!*text || (*text == '[' ? parse_heading(parser, text) : parse_entry(parser, text)))
        return;
    g_autofree char *excerpt = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), 60));
    light2d_error(parser->log, parser->line, "\"%s\" is not a [group], a key=value or a # comment", excerpt);
}

GPtrArray *light2d_keyfile_parse(const char *text, size_t length, Light2dLog *log)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    g_autoptr(GKeyFile) syntax = g_key_file_new();
    Parser parser = {syntax, g_ptr_array_new_with_free_func(free_group), log, 1};
    if (memchr(text, 0, length)) {
        light2d_error(log, 1, "the file is binary or UTF-16; save it as UTF-8 text");
        return parser.groups;
    }
    if (g_str_has_prefix(text, byte_order_mark))
        text += strlen(byte_order_mark);
    for (; *text && log->error_count < LIGHT2D_MAX_REPORTS; parser.line++) {
        if (parser.line > MAX_LINES) {
            light2d_error(log, parser.line, "the file is past the limit of %d lines", MAX_LINES);
            break;
        }
        size_t line_length = strcspn(text, "\r\n");
        parse_line(&parser, text, line_length);
        text += line_length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return parser.groups;
}

/* ---- Keys */

const Light2dEntry *light2d_group_find(const Light2dGroup *group, const char *key)
{
    for (guint i = 0; i < group->entries->len; i++) {
        const Light2dEntry *entry = &g_array_index(group->entries, Light2dEntry, i);
        if (g_str_equal(entry->key, key))
            return entry;
    }
    return NULL;
}

int light2d_group_line(const Light2dGroup *group, const char *key)
{
    const Light2dEntry *entry = light2d_group_find(group, key);
    return entry ? entry->line : group->line;
}

bool light2d_group_check_keys(const Light2dGroup *group, const char *const *required,
                              const char *const *optional)
{
    int earlier_errors = group->log->error_count;
    for (guint i = 0; i < group->entries->len; i++) {
        const Light2dEntry *entry = &g_array_index(group->entries, Light2dEntry, i);
        if (g_strv_contains(required, entry->key) || g_strv_contains(optional, entry->key))
            continue;
        g_autofree char *first = g_strjoinv(", ", pail_unconst(required));
        g_autofree char *rest = g_strjoinv(", ", pail_unconst(optional));
        light2d_error(group->log, entry->line, "unknown key \"%s\"; the keys of [%s] are %s%s%s", entry->key,
                      group->kind, first, *first ? ", " : "", rest);
    }
    for (; *required; required++)
        if (!light2d_group_find(group, *required))
            light2d_error(group->log, group->line, "[%s %s] lacks the key \"%s\"", group->kind, group->name,
                          *required);
    return group->log->error_count == earlier_errors;
}

/* ---- Numbers */

static bool parse_number(Light2dLog *log, const Light2dEntry *entry, const char *item, Light2dRange range,
                         double *number)
{
    char *end;
    *number = g_ascii_strtod(item, &end);
    if (end == item || *end || isnan(*number)) {
        light2d_error(log, entry->line, "%s: \"%s\" is not a number; write numbers as in 0.5;1", entry->key,
                      item);
        return false;
    }
    if (*number < range.low || *number > range.high) {
        char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];
        light2d_error(log, entry->line, "%s: %s is outside the limits of %s to %s", entry->key, item,
                      g_ascii_formatd(low, sizeof low, "%.10g", range.low),
                      g_ascii_formatd(high, sizeof high, "%.10g", range.high));
        return false;
    }
    return true;
}

bool light2d_group_numbers(const Light2dGroup *group, const char *key, Light2dRange range, int count,
                           double *numbers)
{
    const Light2dEntry *entry = light2d_group_find(group, key);
    if (!entry)
        return true;
    int given = (int)g_strv_length(entry->items);
    for (int i = 0; i < MIN(given, count); i++)
        if (!parse_number(group->log, entry, entry->items[i], range, &numbers[i]))
            return false;
    if (given != count)
        light2d_error(group->log, entry->line, "%s needs %d number%s, not %d", key, count,
                      count == 1 ? "" : "s", given);
    return given == count;
}

bool light2d_group_tuple(const Light2dGroup *group, const char *key, Light2dRange range, int count,
                         double *numbers)
{
    const Light2dEntry *entry = light2d_group_find(group, key);
    if (!entry || g_strv_length(entry->items) != 1)
        return light2d_group_numbers(group, key, range, count, numbers);
    if (!parse_number(group->log, entry, entry->items[0], range, numbers))
        return false;
    for (int i = 1; i < count; i++)
        numbers[i] = numbers[0];
    return true;
}

bool light2d_group_integer(const Light2dGroup *group, const char *key, Light2dRange range, int *integer)
{
    double number = *integer;
    if (!light2d_group_numbers(group, key, range, 1, &number))
        return false;
    if (number != floor(number)) {
        light2d_error(group->log, light2d_group_line(group, key), "%s must be a whole number", key);
        return false;
    }
    *integer = (int)number;
    return true;
}
