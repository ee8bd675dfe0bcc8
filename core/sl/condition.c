/* Evaluates the integer expression of an #if line. */
#include "sl/language_limits.h"
#include "sl/tokens.h"

typedef struct {
    const PailSlToken *next;
    int depth;
    bool malformed;
} Condition;

/* In order of rising precedence. */
typedef enum {
    OR,
    AND,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    EQUAL,
    UNEQUAL,
    LESS,
    GREATER,
    AT_MOST,
    AT_LEAST,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    PLUS,
    MINUS,
    TIMES,
    DIVIDE,
    REMAINDER,
    OPERATOR_COUNT
} Operator;

static const struct {
    const char *text;
    int precedence;
} operators[OPERATOR_COUNT] = {
    {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
    {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

/* Overflow wraps, and a division by zero, which may lie on the unused side of && or ||, gives 0. */
static int64_t apply(Operator operator, int64_t a, int64_t b)
{
    uint64_t x = a, y = b;
    int64_t quotient = b == 0 ? 0 : b == -1 ? (int64_t)-x : a / b;
    const uint64_t results[OPERATOR_COUNT] = {
        [OR] = a || b,
        [AND] = a && b,
        [BIT_OR] = x | y,
        [BIT_XOR] = x ^ y,
        [BIT_AND] = x & y,
        [EQUAL] = a == b,
        [UNEQUAL] = a != b,
        [LESS] = (a < b),
        [GREATER] = (a > b),
        [AT_MOST] = a <= b,
        [AT_LEAST] = a >= b,
        [SHIFT_LEFT] = x << (y & 63),
        [SHIFT_RIGHT] = a >> (y & 63),
        [PLUS] = x + y,
        [MINUS] = x - y,
        [TIMES] = x * y,
        [DIVIDE] = quotient,
        [REMAINDER] = x - quotient * y,
    };
    return (int64_t)results[operator];
}

static bool accept(Condition *condition, const char *text)
{
    bool found = pail_sl_token_is(condition->next, text);
    condition->next += found;
    return found;
}

static int64_t read_ternary(Condition *condition);

static int64_t read_operand(Condition *condition)
{
    int64_t value = 0;
    condition->malformed |= ++condition->depth > PAIL_SL_MAX_NESTING;
    if (condition->malformed)
        return 0;
    if (accept(condition, "(")) {
        value = read_ternary(condition);
        condition->malformed |= !accept(condition, ")");
    } else if (accept(condition, "!")) {
        value = !read_operand(condition);
    } else if (accept(condition, "~")) {
        value = ~read_operand(condition);
    } else if (accept(condition, "-")) {
        value = apply(MINUS, 0, read_operand(condition));
    } else if (accept(condition, "+")) {
        value = read_operand(condition);
    } else if (condition->next->kind == PAIL_SL_TOKEN_NUMBER) {
        value = g_ascii_strtoll(condition->next++->text, NULL, 0);
    } else if (condition->next->kind == PAIL_SL_TOKEN_NAME) {
        condition->next++;
    } else {
        condition->malformed = true;
    }
    condition->depth--;
    return value;
}

static int64_t read_binary(Condition *condition, int precedence)
{
    int64_t value = read_operand(condition);
    for (int i = 0; i < OPERATOR_COUNT && !condition->malformed; i++) {
        if (operators[i].precedence >= precedence && accept(condition, operators[i].text)) {
            value = apply(i, value, read_binary(condition, operators[i].precedence + 1));
            i = -1;
        }
    }
    return value;
}

static int64_t read_ternary(Condition *condition)
{
    int64_t value = read_binary(condition, 1);
    if (condition->malformed || !accept(condition, "?"))
        return value;
    condition->depth++;
    int64_t yes = read_ternary(condition);
    condition->malformed |= !accept(condition, ":");
    int64_t no = read_ternary(condition);
    condition->depth--;
    return value ? yes : no;
}

bool pail_sl_evaluate_condition(const PailSlToken *tokens, bool *value, PailDiagnostics *diagnostics)
{
    Condition condition = {.next = tokens};
    *value = read_ternary(&condition) != 0;
    if (!condition.malformed && condition.next->kind == PAIL_SL_TOKEN_END)
        return true;
    pail_error(diagnostics, tokens->where, "the condition of this #if is malformed");
    return false;
}
