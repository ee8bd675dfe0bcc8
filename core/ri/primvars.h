/* The parameter lists of geometric requests. */
#pragma once

#include "ri/parameters.h"
#include "scene/teapot.h"

/* The elements that a primitive needs in each class. */
typedef struct {
    int64_t uniform, varying, vertex;
    int64_t face_varying; /* 0 where the face classes are the same as varying and vertex */
    bool indexed;         /* a mesh may list points that no face uses */
    enum { PAIL_POSITION_NEEDED, PAIL_POSITION_NONE, PAIL_POSITION_OR_HEIGHT } position;
} PailPrimvarCounts;

/* Sets the shape's primvars and position, and returns the former for last touches: a position of one float,
 * "Pz", is left for the caller to widen. NULL after an error. */
PailValue *pail_read_primvars(const PailCall *call, PailPrimvarCounts counts, PailShape *shape);

/* For the requests whose size only "P" or "Pw" tells. False after an error. */
bool pail_count_points(const PailCall *call, int *count);

/* The segments that `count` control points make; 0, after an error, if they make no whole number. Linear
 * ones have no basis. */
int pail_count_segments(const PailCall *call, int count, const PailBasis *basis, bool periodic);

/* These are false after an error. */
bool pail_expect_length(const PailCall *call, const PailArgument *array, int64_t length, const char *what);
bool pail_read_wrap(const PailCall *call, const char *word, bool *periodic);

/* The patches of Geometry. Returns their number, which is 0 after an error. */
int pail_read_geometry(const PailCall *call, const PailShape *shapes[PAIL_TEAPOT_PATCH_COUNT]);
