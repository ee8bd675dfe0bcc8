/* What a surface shader hands to light transport: weighted lobes, for eight points of one shader at a time.
 * transport/bsdf.h evaluates and samples them. Directions are in the rays' space, and colours are linear RGB.
 * Values come as the shader gave them: the BSDF normalises directions and clamps numbers to their ranges. */
#pragma once

#include "base/arena.h"
#include "base/wide3.h"

/* Most surfaces have no more lobes than this. There is room for them from the start. */
#define PAIL_FEW_LOBES 8

/* Every kind reads `weight` and `normal`, and besides them only the fields named here. */
typedef enum {
    PAIL_LOBE_DIFFUSE, /* Lambert, or Oren-Nayar: `roughness`; `color` tints what its pits reflect twice. */
    PAIL_LOBE_TRANSLUCENT, /* Lambert, through to the far side. */
    PAIL_LOBE_METAL, /* GGX: `roughness`, `anisotropy`, `tangent`; `color` head on, `tint` at 82 degrees. */
    PAIL_LOBE_DIELECTRIC, /* GGX reflection, as of a coat: `roughness`, `anisotropy`, `tangent`, `ior`,
                           * `cover`; `tint` multiplies the head-on reflection. */
    PAIL_LOBE_GLASS,      /* GGX reflection and refraction: `roughness`, `ior`, `tint` as for a dielectric;
                           * `color` multiplies what passes this one face. `refraction_only`. */
    PAIL_LOBE_THIN_GLASS, /* Both faces of a pane, which bends nothing: the fields of glass. */
    PAIL_LOBE_SHEEN,      /* A layer of fibres: `roughness`, `cover`. */
    PAIL_LOBE_SPECULAR,   /* RSL's specular(): `roughness` is its argument. */
    PAIL_LOBE_VELVET,     /* Ashikhmin's cloth: `roughness`. */
    PAIL_LOBE_TOON, /* Even within `roughness` right angles of `normal`; fades out over `softness` more. */
    /* A random walk under the surface, which gives a thick slab the `color`: `radius`, `anisotropy`,
     * `refraction`, `ior`, `roughness`, `uncompensated`. */
    PAIL_LOBE_SUBSURFACE,
    /* Fibres along `tangent`: `roughness`, `radial_roughness`, `tilt`. */
    PAIL_LOBE_HAIR, /* Chiang's: also `absorption`, `ior`, `coat`, `width`. `normal` is the round fibre's. */
    PAIL_LOBE_HAIR_REFLECTION,
    PAIL_LOBE_HAIR_TRANSMISSION,
    PAIL_LOBE_KINDS,
} PailLobeKind;

PAIL_INLINE bool pail_lobe_is_diffuse(PailLobeKind kind)
{
    return kind == PAIL_LOBE_DIFFUSE || kind == PAIL_LOBE_TRANSLUCENT || kind == PAIL_LOBE_SHEEN ||
           kind == PAIL_LOBE_VELVET || kind == PAIL_LOBE_TOON || kind == PAIL_LOBE_SUBSURFACE;
}

PAIL_INLINE bool pail_lobe_is_fibre(PailLobeKind kind)
{
    return kind >= PAIL_LOBE_HAIR && kind <= PAIL_LOBE_HAIR_TRANSMISSION;
}

/* The fields of a fibre, and of a walk, share the memory of those that it does not read. */
typedef struct {
    PailWide3
        weight; /* Zero in a lane that did not hand this lobe over; its other fields may then be anything. */
    PailWide3 normal;  /* On either side of the surface. */
    PailWide3 tangent; /* Highlights stretch along it. */
    union {
        PailWide3 color;
        PailWide3 absorption; /* Across a fibre's radius. */
    };
    union {
        PailWide3 tint;
        PailWide3 radius; /* The mean free path under the surface. */
    };
    PailWide roughness; /* 0 to 1. GGX's alpha is its square. */
    union {
        PailWide anisotropy, radial_roughness; /* 0 to 1. */
    };
    PailWide ior; /* Against a vacuum. */
    /* The share of the surface, 0 to 1, where this lobe is a layer over the later lobes of its stack.
     * There they get only the light that it does not reflect. */
    union {
        PailWide cover;
        PailWide coat; /* 0 to 1: takes this share off the roughness of a fibre's first reflection. */
    };
    PailWide stack; /* Any number. A stack ends where the next lobe with weight has another. */
    union {
        PailWide film_thickness; /* Of a thin film on a dielectric or glass, in nanometres; 0 for none. */
        PailWide width;          /* Of a fibre. */
    };
    PailWide film_ior;
    union {
        PailWide
            single_scatter; /* Above 0, a GGX lobe loses the light that would bounce between its facets. */
        PailWide uncompensated; /* Above 0, refracted light goes deeper, and shows a darker colour. */
    };
    union {
        PailWide refraction_only; /* Above 0, glass passes all that it can refract, and reflects nothing. */
        PailWide refraction;      /* The share of the walks that go in by refraction, and not diffusely. */
    };
    union {
        PailWide softness;
        PailWide tilt; /* Of a fibre's scales, in radians. */
    };
    PailLobeKind kind;
} PailLobe;

/* From the top layer down. Like any PailWide, a lobe needs an address that is a multiple of 32. */
typedef struct {
    PailLobe *lobes;
    int count;
    /* The last lobe takes only bounce and emissive light, since the shader has run the lights for it. */
    bool ends_with_bounce;
} PailLobeSet;

PAIL_INLINE bool pail_lobe_set_has(const PailLobeSet *set, PailLobeKind kind)
{
    for (int i = 0; i < set->count; i++)
        if (set->lobes[i].kind == kind)
            return true;
    return false;
}

/* A set's room doubles, so it is full when its count is a power of two. */
PAIL_INLINE PailLobe *pail_lobe_set_append(PailLobeSet *set, PailArena *arena)
{
    if (set->count >= PAIL_FEW_LOBES && (set->count & (set->count - 1)) == 0)
        set->lobes = memcpy(pail_arena_array(arena, PailLobe, (2 * set->count)), set->lobes,
                            set->count * sizeof(PailLobe));
    return &set->lobes[set->count++];
}
