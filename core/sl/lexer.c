/* Splits shader source into tokens. */
#include "base/strings.h"
#include "sl/tokens.h"

/* The length of the line end at `text`, or 0. */
static int line_end_length(const char *text, const char *end)
{
    if (text < end && *text == '\r')
        return text + 1 < end && text[1] == '\n' ? 2 : 1;
    return text < end && *text == '\n';
}

/* Gives every line one '\n' and joins continued lines. The line ends that joining removes follow the
 * joined line, so that later lines keep their numbers. */
static char *join_lines(const char *text, size_t length)
{
    const char *end = text + length;
    char *joined = g_malloc(length + 1);
    char *out = joined;
    int joined_lines = 0;
    if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    while (text < end) {
        const char *after = text + 1;
        while (*text == '\\' && after < end && (*after == ' ' || *after == '\t'))
            after++;
        if (*text == '\\' && line_end_length(after, end)) {
            text = after + line_end_length(after, end);
            joined_lines++;
        } else if (line_end_length(text, end)) {
            text += line_end_length(text, end);
            memset(out, '\n', joined_lines + 1);
            out += joined_lines + 1;
            joined_lines = 0;
        } else {
            *out++ = *text == '\0' || *text == '\x1a' ? ' ' : *text;
            text++;
        }
    }
    *out = '\0';
    return joined;
}

/* Moves past blanks and comments, noting them in `token`. Stops at a comment that never ends. */
static const char *skip_space(const char *at, PailSlToken *token)
{
    for (;; token->follows_space = true) {
        if (*at == '\n') {
            token->where.line++;
            token->starts_line = true;
            at++;
        } else if (g_ascii_isspace(*at) || *at == '\v') {
            at++;
        } else if (at[0] == '\xc2' && at[1] == '\xa0') {
            at += 2; /* a no-break space, as in text from a web page */
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            if (!close)
                return at;
            for (; at < close + 2; at++)
                token->where.line += *at == '\n';
        } else {
            return at;
        }
    }
}

static const char *skip_digits(const char *at)
{
    while (g_ascii_isdigit(*at))
        at++;
    return at;
}

static const char *skip_name(const char *at)
{
    while (g_ascii_isalnum(*at) || *at == '_')
        at++;
    return at;
}

/* Letters that follow belong to the number, as in 1.0f or 0x10. */
static const char *skip_number(const char *at)
{
    at = skip_digits(at);
    if (*at == '.')
        at = skip_digits(at + 1);
    if ((*at == 'e' || *at == 'E') && (at[1] == '+' || at[1] == '-') && g_ascii_isdigit(at[2]))
        at += 2;
    return skip_name(at);
}

static const char *skip_string(const char *at, PailSlTokenKind *kind)
{
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        if (*at == '\\' && at[1] && at[1] != '\n')
            at++;
    *kind = *at == '"' ? PAIL_SL_TOKEN_STRING : PAIL_SL_TOKEN_STRAY;
    return at + (*at == '"');
}

static const char *skip_token(const char *at, PailSlTokenKind *kind)
{
    static const char *const long_symbols[] = {"...", "==", "!=", "<=", ">=", "&&", "||",
                                               "+=",  "-=", "*=", "/=", "##", "<<", ">>"};
    if (g_ascii_isalpha(*at) || *at == '_') {
        *kind = PAIL_SL_TOKEN_NAME;
        return skip_name(at);
    }
    if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) {
        *kind = PAIL_SL_TOKEN_NUMBER;
        return skip_number(at);
    }
    if (*at == '"')
        return skip_string(at, kind);
    if (at[0] == '/' && at[1] == '*') {
        *kind = PAIL_SL_TOKEN_OPEN_COMMENT;
        return at + 2;
    }
    *kind = strchr("(){}[],;.+-*/^%<>=!?:&|~#", *at) ? PAIL_SL_TOKEN_SYMBOL : PAIL_SL_TOKEN_STRAY;
    for (size_t i = 0; i < G_N_ELEMENTS(long_symbols); i++)
        if (*at == long_symbols[i][0] && strncmp(at, long_symbols[i], strlen(long_symbols[i])) == 0)
            return at + strlen(long_symbols[i]);
    return at + 1;
}

GArray *pail_sl_tokenize(const char *file, const char *text, size_t length)
{
    g_autofree char *joined = join_lines(text, length);
    g_autoptr(GString) spelling = g_string_new(NULL);
    GArray *tokens = pail_sl_tokens_new();
    PailSlToken token = {.starts_line = true, .where = {file, 1}};
    const char *at = skip_space(joined, &token);
    while (*at && token.kind != PAIL_SL_TOKEN_OPEN_COMMENT) {
        const char *end = skip_token(at, &token.kind);
        g_string_append_len(g_string_truncate(spelling, 0), at, end - at);
        token.text = pail_intern(spelling->str);
        g_array_append_val(tokens, token);
        token.starts_line = token.follows_space = false;
        at = skip_space(end, &token);
    }
    PailSlToken last = {.kind = PAIL_SL_TOKEN_END, .starts_line = true, .text = "", .where = token.where};
    if (tokens->len > 0)
        last.where = g_array_index(tokens, PailSlToken, tokens->len - 1).where;
    return g_array_append_val(tokens, last);
}
