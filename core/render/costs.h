/* A profile as the observer is told of it: by light, object and shader, with the settings that drive each. */
#pragma once

#include "render/profile.h"

/* The result lies in `arena`, and in the profile until its next pass. */
const PailFrameCosts *pail_costs_describe(const PailProfile *profile, const PailOptions *options,
                                          PailArena *arena);
