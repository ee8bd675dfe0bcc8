/* What the parts of the parser share. It checks types as it goes, and the first error ends it. */
#pragma once

#include "sl/syntax.h"
#include "sl/tokens.h"

#include <setjmp.h>

enum { PAIL_SL_NO_FIT = 1 << 16 };

typedef struct {
    const PailSlToken *next;
    PailArena *arena;
    PailDiagnostics *diagnostics;
    jmp_buf on_error;
    PailShader *shader; /* NULL while the library is read */
    const PailSlLibrary *library;
    GHashTable *variables, *functions; /* the innermost meaning of each name */
    GArray *shadowed;                  /* the declarations that open scopes shadow */
    int variable_count;
    int nesting, chained;     /* open recursions, and the else-ifs among them */
    PailSlFunction *function; /* whose body is being read, or NULL */
    struct PailSlLoop *loop;  /* the innermost in that body, or NULL */
} PailSlParser;

/* A growing array of pointers in the parser's arena. */
typedef struct {
    void **items;
    int count, capacity;
} PailSlList;

/* ---- parser.c: tokens, scopes and nodes */

void pail_sl_parser_init(PailSlParser *parser, const PailSlLibrary *library, PailArena *arena,
                         PailDiagnostics *diagnostics);
void pail_sl_parser_clear(PailSlParser *parser);

G_NORETURN void pail_sl_fail(PailSlParser *parser, PailLocation where, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
G_NORETURN void pail_sl_fail_expecting(PailSlParser *parser, const char *wanted);
bool pail_sl_accept(PailSlParser *parser, const char *text);
void pail_sl_expect(PailSlParser *parser, const char *text);
const char *pail_sl_expect_name(PailSlParser *parser);

/* Around each recursion of the grammar. */
void pail_sl_descend(PailSlParser *parser);
void pail_sl_ascend(PailSlParser *parser);

void pail_sl_list_add(PailSlParser *parser, PailSlList *list, void *item);

guint pail_sl_open_scope(const PailSlParser *parser);
void pail_sl_close_scope(PailSlParser *parser, guint scope);
PailSlVariable *pail_sl_new_variable(PailSlParser *parser, const char *name, PailSlType type);
void pail_sl_declare_variable(PailSlParser *parser, PailSlVariable *variable);
void pail_sl_declare_function(PailSlParser *parser, PailSlFunction *function);
PailSlVariable *pail_sl_find_variable(const PailSlParser *parser, const char *name);
const PailSlFunction *pail_sl_find_function(const PailSlParser *parser, const char *name);

/* The children of a node, or the arguments of a call, as the two last arguments of a function. */
#define PAIL_NODES(...) (PailSlNode *[]){__VA_ARGS__}, sizeof((PailSlNode *[]){__VA_ARGS__}) / sizeof(void *)

PailSlNode *pail_sl_node(PailSlParser *parser, PailSlNodeKind kind, PailSlBase base, PailSlNode **children,
                         int count);
PailSlNode *pail_sl_number(PailSlParser *parser, float number);
PailSlNode *pail_sl_string(PailSlParser *parser, const char *text);
PailSlNode *pail_sl_variable_node(PailSlParser *parser, PailSlVariable *variable);

/* ---- typing.c: conversions and operators */

const char *pail_sl_base_name(PailSlBase base);
const char *pail_sl_type_name(PailSlParser *parser, PailSlType type);

/* How badly `node` suits `type`: 0 for exactly, up to PAIL_SL_NO_FIT. */
int pail_sl_conversion_cost(const PailSlNode *node, PailSlType type);
PailSlNode *pail_sl_convert(PailSlParser *parser, PailSlNode *node, PailSlType type);
PailSlNode *pail_sl_convert_to(PailSlParser *parser, PailSlNode *node, PailSlBase base);

/* Fixes the type of a flexible node as near to `wanted` as it can be. */
void pail_sl_resolve_type(PailSlParser *parser, PailSlNode *node, PailSlBase wanted);

PailSlNode *pail_sl_components(PailSlParser *parser, PailOpcode opcode, PailSlNode **operands, int count);
PailSlNode *pail_sl_binary(PailSlParser *parser, const char *symbol, PailSlNode *left, PailSlNode *right);
PailSlNode *pail_sl_choice(PailSlParser *parser, PailSlNode *condition, PailSlNode *yes, PailSlNode *no);
PailSlNode *pail_sl_assign(PailSlParser *parser, PailSlNode *target, PailSlNode *value);

/* False if `node` is not a variable or a part of one. */
bool pail_sl_mark_written(PailSlNode *node);

/* ---- calls.c */

PailSlNode *pail_sl_call(PailSlParser *parser, const char *name, PailSlNode **arguments, int count);

/* Changes a flexible call to the overload whose result suits `wanted`. */
void pail_sl_resolve_call(PailSlNode *call, PailSlBase wanted);

/* ---- The grammar */

/* The type that `token` names, or -1. */
int pail_sl_type_keyword(const PailSlParser *parser, const PailSlToken *token);
PailSlNode *pail_sl_parse_expression(PailSlParser *parser);
PailSlList pail_sl_parse_arguments(PailSlParser *parser);
PailSlNode *pail_sl_parse_block(PailSlParser *parser);
bool pail_sl_at_declaration(const PailSlParser *parser);
PailSlNode *pail_sl_parse_declaration(PailSlParser *parser);
void pail_sl_parse_prototype(PailSlParser *parser, PailOpcode opcode);
