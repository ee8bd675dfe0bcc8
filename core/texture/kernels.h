/* The lookups' inner loops. A query that reaches them asks for one to four channels, all in the file. */
#pragma once

#include "base/cpu.h"
#include "texture/lookup.h"

enum { PAIL_LOOKUP_MAX_CHANNELS = 4 };

typedef void PailLookupKernel(PailTextureReader *reader, const PailTexture *texture,
                              const PailTextureQuery *query, float *results);

typedef struct PailLookupKernels {
    PailLookupKernel *texture, *environment, *shadow;
} PailLookupKernels;

PAIL_KERNEL_DECLARE(const PailLookupKernels, pail_lookup_kernels);
PAIL_KERNEL_DECLARE(PailLookupKernel, pail_shadow_kernel);
