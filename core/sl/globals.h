/* The variables that every shader can see. */
#pragma once

/* clang-format off */

/* The first thirteen are a grid's variables, in their order. Names that start with __ are the library's. */
#define PAIL_GLOBALS(X) \
    X(N, "N", NORMAL) \
    X(NG, "Ng", NORMAL) \
    X(DPDU, "dPdu", VECTOR) \
    X(DPDV, "dPdv", VECTOR) \
    X(DPDTIME, "dPdtime", VECTOR) \
    X(CS, "Cs", COLOR) \
    X(OS, "Os", COLOR) \
    X(U, "u", FLOAT) \
    X(V, "v", FLOAT) \
    X(S, "s", FLOAT) \
    X(T, "t", FLOAT) \
    X(DU, "du", FLOAT) \
    X(DV, "dv", FLOAT) \
    X(P, "P", POINT) \
    X(I, "I", VECTOR) \
    X(E, "E", POINT) \
    X(CI, "Ci", COLOR) \
    X(OI, "Oi", COLOR) \
    X(ALPHA, "alpha", FLOAT) \
    X(TIME, "time", FLOAT) \
    X(DTIME, "dtime", FLOAT) \
    X(PS, "Ps", POINT) \
    X(NS, "Ns", NORMAL) \
    X(IS, "Is", VECTOR) \
    X(L, "L", VECTOR) \
    X(CL, "Cl", COLOR) \
    X(OL, "Ol", COLOR) \
    X(DISTANT, "__distant", FLOAT) \
    X(LIT, "__lit", BOOLEAN) \
    X(LIGHT, "__light", FLOAT) \
    X(LIT_POINT, "__lit_point", POINT) \
    X(BOUNCES_DIFFUSE, "__bounces_diffuse", FLOAT) \
    X(INTERIOR_IOR, "__interior_ior", FLOAT) \
    X(ABSORPTION, "__absorption", COLOR) \
    X(SCATTERING, "__scattering", COLOR) \
    X(GLOW, "__glow", COLOR) \
    X(PHASE, "__phase", COLOR)

#define PAIL_GLOBAL_ROW(ID, ...) PAIL_GLOBAL_##ID,
typedef enum {
    PAIL_GLOBALS(PAIL_GLOBAL_ROW)
    PAIL_GLOBAL_COUNT
} PailGlobal;

/* clang-format on */
