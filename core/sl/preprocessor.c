/* Runs the directives of shader source: includes, conditionals and definitions. */
#include "base/strings.h"
#include "shaders/embedded.h"
#include "sl/language_limits.h"
#include "sl/macros.h"

#include <glib/gstdio.h>

typedef struct {
    const PailCompileOptions *options;
    PailMacros *macros;
    GArray *waiting; /* tokens that are not expanded yet, since a macro call may go on */
    GArray *output;
    GHashTable *read_once; /* canonical paths of the files with #pragma once */
    int include_depth, include_count;
    size_t token_count;
} Preprocessor;

typedef struct {
    PailLocation where;
    bool active;  /* in the branch that counts */
    bool settled; /* no later branch counts */
} Conditional;

/* A directive's name and the tokens after it. */
typedef struct {
    const PailSlToken *name, *tokens;
    int count;
} Directive;

static bool read_text(Preprocessor *preprocessor, const char *file, const char *text, size_t length);

static bool refuse(Preprocessor *preprocessor, const Directive *directive, const char *fault)
{
    pail_error(preprocessor->options->diagnostics, directive->name->where, "#%s %s", directive->name->text,
               fault);
    return false;
}

static bool expand_waiting(Preprocessor *preprocessor)
{
    bool ok = pail_macros_expand(preprocessor->macros, preprocessor->waiting, preprocessor->output);
    g_array_set_size(preprocessor->waiting, 0);
    return ok;
}

static char *spell(const PailSlToken *tokens, int count)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i > 0 && tokens[i].follows_space ? " " : "", tokens[i].text);
    return g_string_free(text, FALSE);
}

char *pail_sl_read_source(const char *path, size_t *length, PailLocation where, PailDiagnostics *diagnostics)
{
    GStatBuf status;
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    bool exists = g_stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        pail_error(diagnostics, where, "%s is not a regular file", path);
    else if (exists && status.st_size > PAIL_SL_MAX_SOURCE_BYTES)
        pail_error(diagnostics, where, "%s is larger than the limit of %d bytes for shader source", path,
                   PAIL_SL_MAX_SOURCE_BYTES);
    else if (!g_file_get_contents(path, &text, length, &error))
        pail_error(diagnostics, where, "%s", error->message);
    return text;
}

/* ---- Includes */

static char *existing_file(const PailCompileOptions *options, const char *folder, const char *name)
{
    bool as_named = g_path_is_absolute(name) || strcmp(folder, ".") == 0;
    g_autofree char *path = as_named ? g_strdup(name) : g_build_filename(folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&path);
    if (options->file_missed)
        options->file_missed(options->user, path);
    return NULL;
}

/* The text of a header that ships inside the renderer, such as <pail/nodes/noise.sl>, or NULL. */
static const char *built_in_header(const char *name)
{
    return g_str_has_prefix(name, "pail/nodes/") ? pail_embedded_source(name + strlen("pail/")) : NULL;
}

static char *find_include(const Preprocessor *preprocessor, const char *including, const char *name)
{
    if (built_in_header(name))
        return g_strdup(name);
    g_autofree char *beside = g_path_get_dirname(including);
    char *path = existing_file(preprocessor->options, beside, name);
    const char *const *folder = preprocessor->options->include_folders;
    for (; !path && folder && *folder; folder++)
        path = existing_file(preprocessor->options, *folder, name);
    return path;
}

/* What stands between the quotes or angle brackets, with Windows separators turned, or NULL. */
static char *include_name(Preprocessor *preprocessor, const Directive *directive)
{
    g_autoptr(GArray) written = pail_sl_tokens_new();
    g_autoptr(GArray) expanded = pail_sl_tokens_new();
    g_array_append_vals(written, directive->tokens, directive->count);
    bool is_macro = directive->count > 0 && directive->tokens[0].kind == PAIL_SL_TOKEN_NAME;
    if (is_macro && !pail_macros_expand(preprocessor->macros, written, expanded))
        return NULL;
    const GArray *tokens = is_macro ? expanded : written;
    g_autofree char *text = spell((const PailSlToken *)(void *)tokens->data, (int)tokens->len);
    const char *end = text[0] == '"' ? strchr(text + 1, '"') : text[0] == '<' ? strchr(text, '>') : NULL;
    return end ? g_strdelimit(g_strndup(text + 1, end - text - 1), "\\", '/') : NULL;
}

static bool read_include(Preprocessor *preprocessor, const char *path, PailLocation where)
{
    const PailCompileOptions *options = preprocessor->options;
    if (preprocessor->include_depth >= PAIL_SL_MAX_INCLUDE_DEPTH ||
        ++preprocessor->include_count > PAIL_SL_MAX_INCLUDES) {
        pail_error(options->diagnostics, where, "including %s passes the limit of %d includes, %d deep", path,
                   PAIL_SL_MAX_INCLUDES, PAIL_SL_MAX_INCLUDE_DEPTH);
        return false;
    }
    g_autofree char *text = g_strdup(built_in_header(path));
    size_t length = text ? strlen(text) : 0;
    if (!text && options->file_read)
        options->file_read(options->user, path);
    if (!text)
        text = pail_sl_read_source(path, &length, where, options->diagnostics);
    preprocessor->include_depth++;
    bool ok = text && read_text(preprocessor, pail_intern(path), text, length);
    preprocessor->include_depth--;
    return ok;
}

static bool include(Preprocessor *preprocessor, const Directive *directive)
{
    PailLocation where = directive->name->where;
    g_autofree char *name = include_name(preprocessor, directive);
    if (!name)
        return refuse(preprocessor, directive, "needs a file name in quotes or angle brackets");
    g_autofree char *path = find_include(preprocessor, where.file, name);
    if (!path) {
        pail_error(preprocessor->options->diagnostics, where, "cannot find the included file %s", name);
        return false;
    }
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    return g_hash_table_contains(preprocessor->read_once, canonical) ||
           read_include(preprocessor, path, where);
}

/* ---- Conditionals */

static bool names_a_macro(Preprocessor *preprocessor, const Directive *directive)
{
    return (directive->count > 0 && directive->tokens[0].kind == PAIL_SL_TOKEN_NAME) ||
           refuse(preprocessor, directive, "needs the name of a macro");
}

static bool test_expression(Preprocessor *preprocessor, const Directive *directive, bool *value)
{
    g_autoptr(GArray) written = pail_sl_tokens_new();
    g_autoptr(GArray) expanded = pail_sl_tokens_new();
    for (int i = 0; i < directive->count; i++) {
        PailSlToken token = directive->tokens[i];
        if (pail_sl_token_is(&token, "defined") && i + 1 < directive->count) {
            bool bracket = i + 3 < directive->count && pail_sl_token_is(&directive->tokens[i + 1], "(");
            const char *name = directive->tokens[i + 1 + bracket].text;
            token.kind = PAIL_SL_TOKEN_NUMBER;
            token.text = pail_macros_has(preprocessor->macros, name) ? "1" : "0";
            i += bracket ? 3 : 1;
        }
        g_array_append_val(written, token);
    }
    if (!pail_macros_expand(preprocessor->macros, written, expanded))
        return false;
    PailSlToken end = {.kind = PAIL_SL_TOKEN_END, .text = "", .where = directive->name->where};
    g_array_append_val(expanded, end);
    return pail_sl_evaluate_condition(&g_array_index(expanded, PailSlToken, 0), value,
                                      preprocessor->options->diagnostics);
}

static bool enter_branch(Preprocessor *preprocessor, const Directive *directive, Conditional *conditional)
{
    const PailSlToken *name = directive->name;
    conditional->active = !conditional->settled;
    if (conditional->settled)
        return true;
    if (pail_sl_token_is(name, "ifdef") || pail_sl_token_is(name, "ifndef")) {
        if (!names_a_macro(preprocessor, directive))
            return false;
        conditional->active = pail_macros_has(preprocessor->macros, directive->tokens[0].text) ==
                              pail_sl_token_is(name, "ifdef");
    } else if (!pail_sl_token_is(name, "else") &&
               !test_expression(preprocessor, directive, &conditional->active)) {
        return false;
    }
    conditional->settled = conditional->active;
    return true;
}

static Conditional *innermost(GArray *conditionals)
{
    return conditionals->len ? &g_array_index(conditionals, Conditional, conditionals->len - 1) : NULL;
}

static bool is_active(GArray *conditionals)
{
    return conditionals->len == 0 || innermost(conditionals)->active;
}

/* ---- Directives */

static bool run_active_directive(Preprocessor *preprocessor, const Directive *directive)
{
    const PailSlToken *name = directive->name;
    PailDiagnostics *diagnostics = preprocessor->options->diagnostics;
    if (pail_sl_token_is(name, "include"))
        return include(preprocessor, directive);
    if (pail_sl_token_is(name, "define"))
        return names_a_macro(preprocessor, directive) && expand_waiting(preprocessor) &&
               pail_macros_define(preprocessor->macros, directive->tokens, directive->count);
    if (pail_sl_token_is(name, "undef")) {
        if (!names_a_macro(preprocessor, directive) || !expand_waiting(preprocessor))
            return false;
        pail_macros_remove(preprocessor->macros, directive->tokens[0].text);
        return true;
    }
    g_autofree char *text = spell(directive->tokens, directive->count);
    if (pail_sl_token_is(name, "error"))
        return refuse(preprocessor, directive, text);
    if (pail_sl_token_is(name, "warning"))
        pail_warning(diagnostics, name->where, "#warning %s", text);
    else if (pail_sl_token_is(name, "pragma") && strcmp(text, "once") == 0)
        g_hash_table_add(preprocessor->read_once, g_canonicalize_filename(name->where.file, NULL));
    else if (!pail_sl_token_is(name, "pragma") && !pail_sl_token_is(name, "line") &&
             name->kind != PAIL_SL_TOKEN_NUMBER)
        pail_warning(diagnostics, name->where, "the unknown directive #%s is ignored", name->text);
    return true;
}

static bool run_directive(Preprocessor *preprocessor, const Directive *directive, GArray *conditionals)
{
    static const char *const openers[] = {"if", "ifdef", "ifndef", NULL};
    static const char *const followers[] = {"elif", "else", "endif", NULL};
    const PailSlToken *name = directive->name;
    if (g_strv_contains(openers, name->text)) {
        Conditional conditional = {.where = name->where, .settled = !is_active(conditionals)};
        g_array_append_val(conditionals, conditional);
    } else if (!g_strv_contains(followers, name->text)) {
        return !is_active(conditionals) || run_active_directive(preprocessor, directive);
    } else if (conditionals->len == 0) {
        return refuse(preprocessor, directive, "has no #if before it");
    } else if (pail_sl_token_is(name, "endif")) {
        g_array_set_size(conditionals, conditionals->len - 1);
        return true;
    }
    return enter_branch(preprocessor, directive, innermost(conditionals));
}

static bool read_tokens(Preprocessor *preprocessor, const PailSlToken *token)
{
    g_autoptr(GArray) conditionals = g_array_new(FALSE, FALSE, sizeof(Conditional));
    while (token->kind != PAIL_SL_TOKEN_END) {
        const PailSlToken *line = token++;
        while (!token->starts_line)
            token++;
        int count = (int)(token - line);
        if (token[-1].kind == PAIL_SL_TOKEN_OPEN_COMMENT) {
            pail_error(preprocessor->options->diagnostics, token[-1].where, "this comment never ends");
            return false;
        }
        if (!pail_sl_token_is(line, "#")) {
            if (is_active(conditionals))
                g_array_append_vals(preprocessor->waiting, line, count);
        } else if (count > 1 &&
                   !run_directive(preprocessor, &(Directive){line + 1, line + 2, count - 2}, conditionals)) {
            return false;
        }
    }
    if (conditionals->len > 0)
        pail_error(preprocessor->options->diagnostics, innermost(conditionals)->where,
                   "this #if has no #endif");
    return conditionals->len == 0;
}

static bool read_text(Preprocessor *preprocessor, const char *file, const char *text, size_t length)
{
    PailDiagnostics *diagnostics = preprocessor->options->diagnostics;
    if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
        pail_error(diagnostics, ((PailLocation){file, 1}), "the file is UTF-16; save it as UTF-8");
        return false;
    }
    g_autoptr(GArray) tokens = pail_sl_tokenize(file, text, length);
    preprocessor->token_count += MAX(tokens->len, length / 64);
    if (preprocessor->token_count > PAIL_SL_MAX_TOKENS) {
        pail_error(diagnostics, ((PailLocation){file, 1}), "the source passes the limit of %d tokens",
                   PAIL_SL_MAX_TOKENS);
        return false;
    }
    return read_tokens(preprocessor, &g_array_index(tokens, PailSlToken, 0));
}

static bool predefine(Preprocessor *preprocessor)
{
    g_autoptr(GString) text = g_string_new("#define PAIL 1\n");
    for (const char *const *define = preprocessor->options->defines; define && *define; define++) {
        int length = (int)strcspn(*define, "=");
        const char *value = (*define)[length] ? *define + length + 1 : "1";
        g_string_append_printf(text, "#define %.*s %s\n", length, *define, value);
    }
    return read_text(preprocessor, pail_intern("<command line>"), text->str, text->len);
}

GArray *pail_sl_preprocess(const char *file, const char *text, size_t length,
                           const PailCompileOptions *options)
{
    g_autoptr(GArray) waiting = pail_sl_tokens_new();
    g_autoptr(GArray) output = pail_sl_tokens_new();
    g_autoptr(GHashTable) read_once = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Preprocessor preprocessor = {.options = options,
                                 .macros = pail_macros_new(options->diagnostics),
                                 .waiting = waiting,
                                 .output = output,
                                 .read_once = read_once};
    bool ok = predefine(&preprocessor) && read_text(&preprocessor, file, text, length) &&
              expand_waiting(&preprocessor);
    pail_macros_free(preprocessor.macros);
    if (!ok)
        return NULL;
    PailSlToken end = {.kind = PAIL_SL_TOKEN_END, .text = "", .where = {file, 1}};
    if (output->len > 0)
        end.where = g_array_index(output, PailSlToken, output->len - 1).where;
    g_array_append_val(output, end);
    return g_steal_pointer(&output);
}
