/* The BSDF of eight points of one shader, each seen from its own direction: the sum of their lobes.
 *
 * prepare() does all the work that depends on the view alone, such as layering and energy compensation. After
 * it, evaluate() and sample() may be called any number of times, from any thread. Directions are unit vectors
 * in the rays' space and point away from the surface. A lane's results never depend on the other lanes.
 *
 * Refraction leaves radiance as it is, without the square of the relative index, which cancels on the way
 * out. */
#pragma once

#include "base/arena.h"
#include "base/cpu.h"
#include "shading/lobes.h"

/* The outputs that light is sorted into. Sheen and translucency are diffuse; fibres, and what glass reflects,
 * are glossy.
 */
typedef enum {
    PAIL_SCATTER_DIFFUSE,
    PAIL_SCATTER_GLOSSY,
    PAIL_SCATTER_TRANSMISSION,
    PAIL_SCATTER_KINDS,
} PailScatterKind;

/* The light that goes under the surface, which is no part of what evaluate() and sample() give. The caller
 * sets the first two fields and clears the rest. */
typedef struct {
    PailWide least_radius; /* A channel with no more is diffuse. */
    PailWide random;       /* Picks one of several lobes. */
    PailWide albedo;       /* Of them all, summed over the channels. */
    PailWide chance;       /* sample() is to be ignored where the z of its `random` is within this of 1. */
    PailWide3 tint;        /* The picked lobe's albedo over its sum. The rest are as in its PailLobe. */
    PailWide3 normal, color, radius;
    PailWide anisotropy, ior, roughness, refraction, uncompensated;
} PailSubsurface;

typedef struct {
    PailWide3 to_eye;
    PailWide3 geometric_normal; /* Of unit length, on the eye's side. */
    PailMask active;            /* The other lanes scatter nothing. */
    PailMask inside;            /* The eye is within the object, so a refracted ray leaves it. */
    PailWide surrounding_ior;   /* Of the medium around the object: 1, unless glass is nested. */
    PailWide least_alpha; /* Widens sharper GGX lobes to this, to blur caustics. 0 leaves them as they are. */
    PailWide width;       /* Of the ray. A fibre is averaged over it, */
    PailWide jitter;      /* at places that this random number in [0, 1) shifts. */
    PailArena *arena;     /* For fibres, and for more than a few lobes. */
    PailSubsurface *subsurface; /* Without one, subsurface lobes are diffuse. */
} PailBsdfView;

/* A lobe as prepare() leaves it, for the kernels alone. */
typedef struct {
    PailWide3 weight;
    PailWide3 x, y, z;       /* Its frame; z is the normal. */
    PailWide3 eye;           /* In that frame. */
    PailWide alpha;          /* Its width along x. */
    PailWide chance;         /* That sample() picks it. */
    PailWide chances_before; /* The sum over the earlier lobes. */
    PailMask smooth, rough;  /* evaluate() counts the rough lanes alone. */
    union {
        struct {
            PailWide roughness;
            PailWide3 returned; /* The light of later scatterings. */
        } diffuse;
        struct {
            PailWide scale, shift, albedo;
        } sheen;
        struct {
            PailWide exponent, peak;
        } specular;
        struct {
            PailWide versine; /* One less the cosine of the cone that is sampled. */
            PailWide angle, softness, tightness;
        } cone;
        const struct PailFibre *fibre;
        struct {
            PailWide width, radial_width, peak;
            PailWide first, range; /* The angles whose tangents give its inclinations. */
        } highlight;
        struct {
            PailMask refraction_only;
            PailWide alpha_y, eye_term, eta;
            PailWide film_thickness, film_eta; /* Relative to the medium that the eye is in. */
            PailWide3 head_on;
            union {
                PailWide3 dip, color; /* Of metal, and of glass. */
            };
        } ggx;
    };
    PailLobeKind kind;
} PailBsdfLobe;

typedef struct {
    PailWide3 albedo[PAIL_SCATTER_KINDS]; /* The share of an even white light that reaches the eye. */
    PailWide3 normal;                     /* The lobes' normals, averaged by albedo, on the eye's side. */
    PailMask reflects,
        transmits;    /* Whether evaluate() can find anything on the eye's side, and on the far side. */
    PailMask invalid; /* A NaN, an infinity or a negative weight was given, and has been made harmless. */

    PailWide3 to_eye, geometric_normal;
    PailSubsurface *subsurface; /* the view's */
    PailBsdfLobe *lobes;        /* in `few`, or in the view's arena */
    int count;
    PailBsdfLobe few[PAIL_FEW_LOBES];
} PailBsdf;

typedef struct {
    PailWide3
        value[PAIL_SCATTER_KINDS]; /* The BSDF times the cosine at the light: white diffuse is cos / pi. */
    PailWide pdf;                  /* Of sample(), by solid angle. */
} PailBsdfValue;

typedef struct {
    PailWide3 direction;
    PailWide3 weight[PAIL_SCATTER_KINDS]; /* Value over pdf. Their sum multiplies the path's throughput. */
    PailWide pdf;                         /* As evaluate() gives it; 0 where `smooth`. */
    PailWide near_field_pdf; /* About what that would be if a fibre were not averaged; 0 for other lobes. */
    PailWide alpha;          /* The width of the picked lobe, for ray cones: 0 smooth, 1 diffuse. */
    PailWideInt kind;        /* The PailScatterKind of what was picked. */
    PailMask valid;          /* Elsewhere the path ends, and the weights are zero. */
    PailMask smooth;         /* A mirror or clear glass: no light sample finds this direction. */
    PailMask transmitted;    /* The direction is on the far side of the geometric normal. */
    PailMask refracted;      /* And through solid glass, so the path enters or leaves the object. */
} PailBsdfSample;

typedef struct {
    void (*prepare)(PailBsdf *bsdf, const PailLobeSet *lobes, const PailBsdfView *view);
    /* Smooth lobes add nothing. */
    void (*evaluate)(const PailBsdf *bsdf, const PailWide3 *to_light, PailBsdfValue *value);
    /* `random` is in [0, 1): x and y place the direction, and z picks the lobe. */
    void (*sample)(const PailBsdf *bsdf, const PailWide3 *random, PailBsdfSample *sample);
    /* Moves the diffuse lobes to `diffuse`, which shares the memory of `bsdf`, and serves only evaluate(). */
    void (*split)(PailBsdf *bsdf, PailBsdf *diffuse);
} PailBsdfKernels;

PAIL_KERNEL_DECLARE(const PailBsdfKernels, pail_bsdf_kernels);
