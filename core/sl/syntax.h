/* A shader as a typed tree. The parser has resolved every name and written out every conversion, and has
 * spelt the lighting and gathering statements with loops, conditions and calls of the library. */
#pragma once

#include "base/arena.h"
#include "sl/globals.h"
#include "sl/operations.h"
#include "sl/shader.h"

typedef enum {
    PAIL_SL_FLOAT = PAIL_TYPE_FLOAT,
    PAIL_SL_POINT = PAIL_TYPE_POINT,
    PAIL_SL_VECTOR = PAIL_TYPE_VECTOR,
    PAIL_SL_NORMAL = PAIL_TYPE_NORMAL,
    PAIL_SL_COLOR = PAIL_TYPE_COLOR,
    PAIL_SL_MATRIX = PAIL_TYPE_MATRIX,
    PAIL_SL_STRING = PAIL_TYPE_STRING,
    PAIL_SL_VOID,
    PAIL_SL_BOOLEAN, /* this and the rest are named only in the library; see sl/operations.h */
    PAIL_SL_NUMBER,
    PAIL_SL_LIKE,
    PAIL_SL_ANY,
    PAIL_SL_BASE_COUNT,
} PailSlBase;

enum { PAIL_SL_UNSIZED = -1 };

typedef struct {
    PailSlBase base;
    int length; /* 0 unless it is an array */
} PailSlType;

static inline bool pail_sl_is_triple(PailSlBase base)
{
    return base >= PAIL_SL_POINT && base <= PAIL_SL_COLOR;
}

static inline int pail_sl_base_width(PailSlBase base)
{
    return pail_sl_is_triple(base) ? 3 : base == PAIL_SL_MATRIX ? 16 : base != PAIL_SL_VOID;
}

static inline int pail_sl_width(PailSlType type)
{
    return pail_sl_base_width(type.base) * MAX(type.length, 1);
}

static inline int pail_global_width(PailGlobal global)
{
#define PAIL_GLOBAL_BASE_ROW(ID, name, BASE) PAIL_SL_##BASE,
    static const PailSlBase bases[] = {PAIL_GLOBALS(PAIL_GLOBAL_BASE_ROW)};
    return pail_sl_base_width(bases[global]);
}

typedef struct PailSlNode PailSlNode;

typedef struct {
    const char *name; /* interned */
    PailSlType type;
    int number; /* unique in a shader with its library; a global's is its PailGlobal */
    bool output;
    bool written;
    bool declared_uniform; /* which only random() heeds */
    bool implicit;         /* a prototype's `extern X` */
    PailSlNode *initial;   /* a shader parameter's default */
} PailSlVariable;

typedef struct PailSlFunction {
    const char *name; /* interned */
    PailSlType result;
    PailSlVariable **parameters;
    int parameter_count;
    bool variadic;
    bool built_in;
    PailSlNode *body; /* NULL for an operation */
    PailOpcode opcode;
    const struct PailSlFunction *earlier; /* the function of this name that was visible before */
    int overload_count;
} PailSlFunction;

/* Each with its children. */
typedef enum {
    PAIL_NODE_NUMBER,
    PAIL_NODE_STRING,
    PAIL_NODE_VARIABLE,
    PAIL_NODE_ELEMENT,    /* an array, triple or matrix; index */
    PAIL_NODE_LENGTH,     /* array */
    PAIL_NODE_CONVERT,    /* value */
    PAIL_NODE_TUPLE,      /* the components or elements */
    PAIL_NODE_COMPONENTS, /* the operands of `opcode`, applied to each component */
    PAIL_NODE_EQUAL,      /* left, right */
    PAIL_NODE_CHOICE,     /* condition, yes, no */
    PAIL_NODE_ASSIGN,     /* target, value */
    PAIL_NODE_CALL,       /* the arguments */
    PAIL_NODE_BLOCK,      /* the statements */
    PAIL_NODE_DECLARE,    /* the initial value, if any */
    PAIL_NODE_IF,         /* condition, then, else */
    PAIL_NODE_LOOP,       /* condition, body, step */
    PAIL_NODE_JUMP,       /* for a return, the value, if any */
} PailSlNodeKind;

/* Where a jump goes. Leaving a loop takes two off, so that `break 2` becomes `break 1`. */
enum { PAIL_JUMP_CONTINUE = 1, PAIL_JUMP_BREAK = 2, PAIL_JUMP_RETURN = 1 << 20 };

struct PailSlNode {
    PailSlNodeKind kind;
    PailSlType type;
    PailLocation where;
    PailSlNode **children;
    int child_count;
    int depth;
    bool flexible; /* its type is a guess, which its context may change */
    bool guarded;  /* it calls, assigns or indexes, so must not run where it is not reached */
    int jump;      /* for a loop, the farthest jump out of its body */
    float number;
    const char *text; /* a string, or the space that a cast names; interned */
    PailOpcode opcode;
    PailSlVariable *variable;
    const PailSlFunction *function, *overloads;
};

/* The built-in functions and the globals. Made once, and never changed. */
typedef struct {
    PailArena *arena;
    GHashTable *variables, *functions; /* by interned name */
    PailSlVariable *globals[PAIL_GLOBAL_COUNT];
    int variable_count;
} PailSlLibrary;

const PailSlLibrary *pail_sl_library(void);

struct PailShader {
    PailArena *arena;
    uint64_t serial; /* unlike its address, never that of another shader */
    const char *name;
    PailShaderKind kind;
    PailLocation where;
    PailSlVariable **variables;      /* of the parameters */
    PailShaderParameter *parameters; /* in the same order */
    int parameter_count;
    PailSlNode *file_variables; /* a block that declares those outside the shader */
    PailSlNode *body;
    int variable_count;
    bool is_standard;
    bool has_direction; /* it has an illuminate or solar statement */
    bool asks_surface;  /* it calls surface() */
    bool bakes;         /* it calls bake3d() */
    bool measures_surface;
    GHashTable *built_ins; /* the names of those that it calls */
    GHashTable *strings;   /* its literals, interned */
};

/* Fills the tree of `shader`, which has its arena and empty tables. False after reporting an error. */
bool pail_sl_parse_shader(PailShader *shader, const GArray *tokens, PailDiagnostics *diagnostics);
