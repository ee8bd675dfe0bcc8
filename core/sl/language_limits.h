/* The limits of the shading language. docs/limits.md states them. */
#pragma once

enum {
    PAIL_SL_MAX_SOURCE_BYTES = 16 << 20,
    PAIL_SL_MAX_INCLUDE_DEPTH = 64,
    PAIL_SL_MAX_INCLUDES = 4096,
    PAIL_SL_MAX_TOKENS = 4000000, /* read from files or made by macros */
    PAIL_SL_MAX_NESTING = 200,    /* of brackets, blocks and macro arguments */
    PAIL_SL_MAX_DEPTH = 1000,     /* of the syntax tree, with the functions that it calls */
    PAIL_SL_MAX_OVERLOADS = 256,
    PAIL_SL_MAX_ARRAY_LENGTH = 16384,
    PAIL_SL_MAX_STRING_BYTES = 16384,
    PAIL_SL_MAX_INSTRUCTIONS = 500000, /* after inlining */
    PAIL_SL_MAX_LOBE_CALLS = 1024,     /* each costs a pass over the program */
    PAIL_SL_MAX_LOWERING_STEPS = 30000000,
    PAIL_SL_MAX_REGISTERS = 65536,
    PAIL_SL_MAX_LOOP_OPERATIONS = 20000000, /* run inside loops, for one grid */
    PAIL_SL_MAX_MADE_STRINGS = 20000,       /* by format() and concat(), for one thread and frame */
};
