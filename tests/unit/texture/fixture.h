/* A folder, a cache and single lookups, for the texture tests. */
#pragma once

#include "texture/image_file.h"
#include "texture/lookup.h"
#include "texture/make.h"

typedef struct {
    char *folder;
    GPtrArray *paths;
    GString *messages;
    PailDiagnostics *diagnostics;
    PailTextureCache *cache;
    PailTextureReader *reader;
} Fixture;

/* Where the built picture plugin is. */
const char *const *fixture_plugin_folders(void);

void fixture_add(const char *name, void (*test)(Fixture *fixture, gconstpointer unused));
const char *fixture_path(Fixture *fixture, const char *name);
const PailTexture *fixture_open(Fixture *fixture, const char *name);
const PailTexture *fixture_open_converted(Fixture *fixture, const char *name, PailTexelConversion conversion);

typedef float (*Pattern)(int x, int y, int channel);

/* Writes a file of one level, which the cache treats as an unprepared picture. */
void fixture_paint(Fixture *fixture, const char *name, PailTextureInfo info, Pattern pattern);

/* Makes and opens a texture. The recipe's sources are names in the folder. */
const PailTexture *fixture_make(Fixture *fixture, const char *name, PailTextureRecipe recipe);

typedef struct {
    PailVec3 at, along_u, along_v;
    float blur, bias, fill;
    int first_channel;
} Lookup;

typedef void LookupFunction(PailTextureReader *, const PailTexture *, const PailTextureQuery *, float *);

/* Three channels at one point, with NaN in the lanes that are not active. */
PailVec3 look_up(LookupFunction *function, PailTextureReader *reader, const PailTexture *texture,
                 Lookup lookup);

/* The bilinear value at s, t. */
PailVec3 fixture_sample(Fixture *fixture, const PailTexture *texture, float s, float t);

/* The picture is 0.8 grey under an alpha of a third. Checks each conversion of it. */
void fixture_assert_translucent(Fixture *fixture, const char *name, float tolerance);
