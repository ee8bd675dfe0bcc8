#include "read/obj_text.h"

#include <string.h>

/* A line this long may hold more corners than the library can count. */
enum { LONG_LINE = 2 * 255 };

/* ---- OBJ */

/* Ends the next line with a zero, after joining those that a backslash continues. Returns the rest. */
static char *cut_line(char *line)
{
    for (;;) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        if (end == line || end[-1] != '\\' || !*end) {
            *end = '\0';
            return next;
        }
        memset(end - 1, ' ', next - end + 1);
        line = next;
    }
}

typedef struct {
    ImportObjText *tidy;
    ImportObjRun run;
    char kind; /* the keyword of the present run, or 0 if the next element starts one */
} Tidying;

static void add_element(Tidying *tidying, char keyword, bool is_long)
{
    if (tidying->kind != keyword || is_long) {
        g_string_append_printf(tidying->tidy->text, "o %u\n", tidying->tidy->runs->len);
        tidying->run.is_one_face = is_long;
        g_array_append_val(tidying->tidy->runs, tidying->run);
    }
    tidying->kind = is_long ? '\0' : keyword;
}

static void tidy_line(Tidying *tidying, char *line)
{
    static const char *const free_forms[] = {"curv", "curv2", "surf", NULL};
    ImportObjText *tidy = tidying->tidy;
    char *keyword = line + strspn(line, " \t"), *rest = keyword + strcspn(keyword, " \t");
    if (*rest)
        *rest++ = '\0';
    bool is_element = keyword[0] && !keyword[1] && strchr("flp", keyword[0]);
    if (is_element || keyword[0] == 'v' || g_str_equal(keyword, "s")) {
        size_t length = strcspn(rest, "#");
        if (is_element)
            add_element(tidying, keyword[0], keyword[0] == 'f' && length >= LONG_LINE);
        g_string_append_c(g_string_append(tidy->text, keyword), ' ');
        g_string_append_c(g_string_append_len(tidy->text, rest, (gssize)length), '\n');
        return;
    }
    const char *name = *keyword == '#' ? "" : g_string_chunk_insert_const(tidy->strings, g_strstrip(rest));
    if (g_str_equal(keyword, "mtllib"))
        g_ptr_array_add(tidy->libraries, (char *)name);
    else if (g_strv_contains(free_forms, keyword))
        tidy->has_free_forms = true;
    else if (g_str_equal(keyword, "usemtl"))
        tidying->run.material = name;
    else if ((g_str_equal(keyword, "o") || g_str_equal(keyword, "g")) && *name)
        tidying->run.name = name;
    else
        return;
    tidying->kind = '\0';
}

ImportObjText *import_obj_text_new(char *text)
{
    ImportObjText *tidy = g_new(ImportObjText, 1);
    *tidy = (ImportObjText){.text = g_string_sized_new(strlen(text)),
                            .runs = g_array_new(false, false, sizeof(ImportObjRun)),
                            .libraries = g_ptr_array_new(),
                            .strings = g_string_chunk_new(1024)};
    Tidying tidying = {tidy, .run = {"defaultobject", "", false}};
    for (char *next; *text; text = next) {
        next = cut_line(text);
        tidy_line(&tidying, text);
    }
    return tidy;
}

void import_obj_text_free(ImportObjText *tidy)
{
    g_string_free(tidy->text, true);
    g_array_unref(tidy->runs);
    g_ptr_array_unref(tidy->libraries);
    g_string_chunk_free(tidy->strings);
    g_free(tidy);
}

/* ---- MTL */

#define NUMBER "\\h+[-+]?[.\\d]+(?:[eE][-+]?\\d+)?(?=\\s|$)"
#define LAST "(?!" NUMBER ")"

static gboolean escape_name(const GMatchInfo *match, GString *result, G_GNUC_UNUSED void *user)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_string_append_uri_escaped(g_string_append(result, "newmtl "), g_strchomp(name), NULL, false);
    return false;
}

char *import_mtl_text_tidy(const char *text)
{
    static const char *const rewrites[][2] = {
        {"\\r\\n?", "\n"},
        {"^\\h+", ""},
        {"\\h+#\\h.*", ""},
        /* Keywords in any letter case, and their synonyms */
        {"(?i)^(map_)?([kpnt])([a-z])(?=\\h)", "\\L\\1\\E\\u\\2\\l\\3"},
        {"(?i)^(map_)?bump(?=\\h)", "bump"},
        {"(?i)^(map_Kn|map_norm|map_normal|norm)(?=\\h)", "norm"},
        {"(?i)^(map_)?refl(?=\\h)", "refl"},
        {"(?i)^map_d(?=\\h)", "map_d"},
        {"^d\\h+-halo", "d"},
        /* Numbers that may be left out */
        {"^(K[adse]|Tf)(" NUMBER ")" LAST, "\\1\\2\\2\\2"},
        {"(\\h-s" NUMBER ")" LAST, "\\1 1"},
        {"(\\h-[ot]" NUMBER ")" LAST, "\\1 0"},
        {"(\\h-[sot]" NUMBER NUMBER ")" LAST, "\\1 0"},
        {"(\\h-mm" NUMBER ")" LAST, "\\1 1"},
        {"^newmtl\\h+(.*)", "newmtl \\1\nKd 0.6 0.6 0.6\nPr -1\nNi -1\nNs -1"},
    };
    g_autoptr(GRegex) names =
        g_regex_new("(?i)(?<![^\\r\\n])[ \\t]*newmtl[ \\t]+([^\\r\\n]*)", G_REGEX_RAW, 0, NULL);
    char *tidy = g_regex_replace_eval(names, text, -1, 0, 0, escape_name, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rewrites); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(rewrites[i][0], G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
        g_autofree char *before = tidy;
        tidy = g_regex_replace(pattern, before, -1, 0, rewrites[i][1], 0, NULL);
    }
    return tidy;
}
