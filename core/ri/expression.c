/* The expressions of conditional RIB: C's operators over numbers and 'strings', with $variables that name
 * attributes and options, defined(), concat() and the pattern match =~. */
#include "base/strings.h"
#include "ri/conditions.h"

#include <string.h>

enum { MAX_NESTING = 200 };

typedef struct {
    double number;
    const char *text; /* NULL for a number */
} Operand;

typedef struct {
    const PailCall *call;
    const char *at;
    GStringChunk *texts;
    int nesting;
    const char *fault;
} Evaluator;

typedef enum {
    OR,
    AND,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    EQUAL,
    UNEQUAL,
    MATCH,
    AT_MOST,
    AT_LEAST,
    LESS,
    MORE,
    PLUS,
    MINUS,
    POWER,
    TIMES,
    DIVIDE
} Operator;

/* A spelling comes before any shorter one that it starts with. */
static const struct {
    const char *spelling;
    int precedence;
} operators[] = {{"||", 1}, {"&&", 2}, {"|", 3},   {"^", 4},  {"&", 5}, {"==", 6},
                 {"!=", 6}, {"=~", 6}, {"<=", 7},  {">=", 7}, {"<", 7}, {">", 7},
                 {"+", 8},  {"-", 8},  {"**", 10}, {"*", 9},  {"/", 9}};

static Operand expression(Evaluator *evaluator, int least_precedence);

static Operand number(double value)
{
    return (Operand){value, NULL};
}

static Operand fail(Evaluator *evaluator, const char *fault)
{
    if (!evaluator->fault)
        evaluator->fault = fault;
    evaluator->at = "";
    return number(0);
}

static bool is_true(Operand operand)
{
    return operand.text ? *operand.text != '\0' : operand.number != 0;
}

static bool comes(Evaluator *evaluator, const char *spelling)
{
    evaluator->at += strspn(evaluator->at, " \t\n");
    return strncmp(evaluator->at, spelling, strlen(spelling)) == 0;
}

static bool take(Evaluator *evaluator, const char *spelling)
{
    bool found = comes(evaluator, spelling);
    evaluator->at += found ? strlen(spelling) : 0;
    return found;
}

static void expect(Evaluator *evaluator, const char *spelling)
{
    if (!take(evaluator, spelling))
        fail(evaluator, "a parenthesis or a comma is missing");
}

static const char *text_of(Evaluator *evaluator, Operand operand)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return operand.text ? operand.text
                        : g_string_chunk_insert(evaluator->texts,
                                                g_ascii_formatd(digits, sizeof digits, "%g", operand.number));
}

/* ---- Variables */

static const char *take_name(Evaluator *evaluator)
{
    take(evaluator, "$");
    if (comes(evaluator, "(") || comes(evaluator, "'"))
        return text_of(evaluator, expression(evaluator, G_MAXINT));
    const char *start = evaluator->at;
    while (g_ascii_isalnum(*evaluator->at) || *evaluator->at == '_' || *evaluator->at == ':')
        evaluator->at++;
    return g_string_chunk_insert_len(evaluator->texts, start, evaluator->at - start);
}

/* A name without a group is one of the user's. */
static bool find_value(PailValues values, const char *name, Operand *result)
{
    g_autofree char *whole = g_strconcat(strchr(name, ':') ? "" : "user:", name, NULL);
    const PailValue *value = pail_values_find(values, pail_intern(whole));
    if (value)
        *result = value->strings ? (Operand){0, value->strings[0]} : number(value->floats[0]);
    return value != NULL;
}

static bool find_variable(const PailCall *call, const char *name, Operand *result)
{
    PailValues attributes = call->state->attributes.others, options = call->settings->options.others;
    if (g_str_has_suffix(name, "identifier:name")) {
        *result = (Operand){0, call->state->attributes.name};
        return is_true(*result);
    }
    if (g_str_has_prefix(name, "Attribute:"))
        return find_value(attributes, strchr(name, ':') + 1, result);
    if (g_str_has_prefix(name, "Option:"))
        return find_value(options, strchr(name, ':') + 1, result);
    if (strcmp(name, "Frame") != 0)
        return find_value(attributes, name, result) || find_value(options, name, result);
    *result = number(call->settings->frame_number);
    return true;
}

/* Scenes test variables that only some passes set, so one that is not set is empty. */
static Operand variable(Evaluator *evaluator)
{
    Operand result = {0, ""};
    find_variable(evaluator->call, take_name(evaluator), &result);
    return result;
}

/* ---- Operands */

static Operand defined(Evaluator *evaluator)
{
    Operand unused;
    expect(evaluator, "(");
    bool found = find_variable(evaluator->call, take_name(evaluator), &unused);
    expect(evaluator, ")");
    return number(found);
}

static Operand concat(Evaluator *evaluator)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    expect(evaluator, "(");
    do
        g_string_append(joined, text_of(evaluator, expression(evaluator, 0)));
    while (take(evaluator, ","));
    expect(evaluator, ")");
    return (Operand){0, g_string_chunk_insert(evaluator->texts, joined->str)};
}

static Operand literal(Evaluator *evaluator)
{
    const char *start = evaluator->at;
    if (*start == '\'' || *start == '"') {
        const char *end = strchr(start + 1, *start);
        if (!end)
            return fail(evaluator, "a string has no closing quote");
        evaluator->at = end + 1;
        return (Operand){0, g_string_chunk_insert_len(evaluator->texts, start + 1, end - start - 1)};
    }
    char *end;
    double value = g_ascii_strtod(start, &end);
    evaluator->at = end;
    /* Variables are floats, which a literal must be too if the two are to be equal. */
    return end > start ? number((float)CLAMP(value, -1e38, 1e38)) : fail(evaluator, "a value is missing");
}

static Operand operand(Evaluator *evaluator)
{
    if (take(evaluator, "!"))
        return number(!is_true(expression(evaluator, G_MAXINT)));
    if (take(evaluator, "-"))
        return number(-expression(evaluator, G_MAXINT).number);
    if (comes(evaluator, "$"))
        return variable(evaluator);
    if (take(evaluator, "defined"))
        return defined(evaluator);
    if (take(evaluator, "concat"))
        return concat(evaluator);
    if (!take(evaluator, "("))
        return literal(evaluator);
    Operand inner = expression(evaluator, 0);
    expect(evaluator, ")");
    return inner;
}

/* ---- Operators */

static int to_bits(Operand operand)
{
    return (int)pail_clamp((float)operand.number, -1e9f, 1e9f);
}

static double compare(Evaluator *evaluator, Operand a, Operand b)
{
    bool as_text = (a.text && b.text) || (a.text && *a.text) || (b.text && *b.text);
    if (!as_text)
        return a.number - b.number;
    int order = strcmp(text_of(evaluator, a), text_of(evaluator, b));
    return order;
}

static double apply(Evaluator *evaluator, Operator which, Operand a, Operand b)
{
    switch (which) {
    case OR:
        return is_true(a) || is_true(b);
    case AND:
        return is_true(a) && is_true(b);
    case BIT_OR:
        return to_bits(a) | to_bits(b);
    case BIT_XOR:
        return to_bits(a) ^ to_bits(b);
    case BIT_AND:
        return to_bits(a) & to_bits(b);
    case EQUAL:
    case UNEQUAL:
        return (compare(evaluator, a, b) == 0) == (which == EQUAL);
    case MATCH:
        return g_pattern_match_simple(text_of(evaluator, b), text_of(evaluator, a));
    case AT_MOST:
    case MORE:
        return (compare(evaluator, a, b) > 0) == (which == MORE);
    case AT_LEAST:
    case LESS:
        return (compare(evaluator, a, b) < 0) == (which == LESS);
    case PLUS:
        return a.number + b.number;
    case MINUS:
        return a.number - b.number;
    case POWER:
        return pow(a.number, b.number);
    case TIMES:
        return a.number * b.number;
    default:
        return a.number / b.number;
    }
}

static Operand expression(Evaluator *evaluator, int least_precedence)
{
    if (evaluator->nesting == MAX_NESTING)
        return fail(evaluator, "it nests too deeply");
    evaluator->nesting++;
    Operand left = operand(evaluator);
    for (;;) {
        size_t which = 0;
        while (which < G_N_ELEMENTS(operators) && !comes(evaluator, operators[which].spelling))
            which++;
        if (which == G_N_ELEMENTS(operators) || operators[which].precedence < least_precedence)
            break;
        take(evaluator, operators[which].spelling);
        Operand right = expression(evaluator, operators[which].precedence + 1);
        left = number(apply(evaluator, which, left, right));
    }
    evaluator->nesting--;
    return left;
}

bool pail_evaluate(const PailCall *call, const char *text, bool *truth)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    Evaluator evaluator = {call, text, texts, 0, NULL};
    *truth = is_true(expression(&evaluator, 0));
    if (*evaluator.at)
        fail(&evaluator, "an operator is missing");
    return !evaluator.fault || pail_call_error(call, "in \"%.200s\", %s", text, evaluator.fault);
}
