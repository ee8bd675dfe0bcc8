/* One RIB request as it was spelled: a name and untyped arguments. The scene gives them meaning. */
#pragma once

#include "base/arena.h"
#include "base/diagnostics.h"

/* A number, a string, or an array of either. An empty array counts as both. */
typedef struct {
    bool is_text;
    bool is_array;
    int count;
    const float *numbers; /* all finite */
    const char *const *strings;
    double exact; /* a lone number in full, since a handle may be too large for a float */
} PailArgument;

typedef struct {
    const char *name;
    PailLocation where;
    const PailArgument *arguments;
    int argument_count;
    bool lasting; /* a copy in an arena, so its arrays need not be copied again */
} PailRequest;

PailRequest pail_request_copy(const PailRequest *request, PailArena *arena);

/* A hash of `seed` and of what the request says, wherever it stands. */
uint64_t pail_request_hash(const PailRequest *request, uint64_t seed);
