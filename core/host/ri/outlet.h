/* Where the C binding's calls go: to a file as RIB, or to an interpreter as requests. */
#pragma once

#include "rib/stream.h"

/* As the program gave it. */
typedef struct {
    enum { PAIL_RI_INTEGERS, PAIL_RI_FLOATS, PAIL_RI_STRINGS } kind;
    bool is_array;
    int length;
    const void *items; /* ints, floats or strings */
} PailRiArgument;

typedef struct {
    const char *name;
    const PailRiArgument *arguments;
    int argument_count;
} PailRiCall;

typedef struct PailRiOutlet PailRiOutlet;

/* Called on the program's own thread. */
typedef void (*PailRiListener)(PailSeverity severity, const char *message);

struct PailRiOutlet {
    void (*put_call)(PailRiOutlet *outlet, const PailRiCall *call);
    void (*put_text)(PailRiOutlet *outlet, const char *rib);
    /* Passes on what it holds, and tells of the messages so far. */
    void (*flush)(PailRiOutlet *outlet);
    /* Waits for the last picture, tells of the last messages, and frees the outlet. */
    void (*close)(PailRiOutlet *outlet);
};

/* "-" is standard output. Any other file appears whole when the outlet is closed. */
PailRiOutlet *pail_ri_outlet_to_file(const char *name, PailRiListener listener, GError **error);

/* The renderer runs on a thread of its own. */
PailRiOutlet *pail_ri_outlet_to_renderer(bool allow_programs, PailRiListener listener, GError **error);

PailRiOutlet *pail_ri_outlet_to_listener(PailRequestListener listener, void *user);
