/* What the parts of the C binding share. Every call goes to the outlet of the current context. */
#pragma once

#include "host/ri/outlet.h"

#include <pail/ri.h>

typedef struct {
    int steps[2];
    int color_samples;
} PailRiState;

typedef struct {
    PailRiOutlet *outlet;
    bool captures; /* a module's calls, so RiEnd cannot end it */
    GHashTable *declarations;
    PailRiState state;
    GArray *saved_states;
    int last_handle;
    float detail; /* for a procedural's own function */
    int procedural_depth;
} PailRiContext;

/* The calling thread's, or NULL. */
PailRiContext *pail_ri_context(void);

/* Passes on the calls so far, and gives the renderer's messages so far to the error handler. */
void pail_ri_flush(void);

/* Returns false. */
bool pail_ri_fault(int code, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pail_ri_warn(const char *message);

/* A parameter list, and the elements that its request needs in each class. */
typedef struct {
    RtInt count;
    RtToken *tokens;
    RtPointer *values;
    int uniform, varying, vertex, face_varying;
} PailRiList;

/* For a function whose arguments end with RI_PARAMETER_LIST. */
#define PAIL_RI_LIST(...) (&(PailRiList){n, tokens, values, __VA_ARGS__})
#define PAIL_RI_PLAIN_LIST PAIL_RI_LIST(1, 1, 1, 1)

/* Gives the outlet a call, or nothing after an error. `list` may be NULL. The letters of `format` take
 *   i  an int    f  a float    s  a string    c  a colour
 *   I, F, S  a length and an array of those */
bool pail_ri_write(const char *name, const PailRiList *list, const char *format, ...);

GHashTable *pail_ri_declarations_new(void);
const char *pail_ri_filter_name(RtFilterFunc filter);
