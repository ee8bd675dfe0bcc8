/* The channels of a frame that no shader or path fills, and those that it needs without being asked. */
#pragma once

#include "scene/options.h"

/* Each adds to the frame's channels unless they are there already, and returns the first. Displays keep
 * showing what they did. */
int pail_channels_add_noisy(PailOptions *options, PailArena *arena);
int pail_channels_add_sample_count(PailOptions *options, PailArena *arena);

/* These too leave channels that are there alone. */
void pail_channels_add_normal(PailOptions *options, PailArena *arena);
void pail_channels_add_object_ids(PailOptions *options, PailArena *arena);
void pail_channels_add_backdrop_tint(PailOptions *options, PailArena *arena);

/* Depth, albedo and normal, by which a denoiser is guided. */
void pail_channels_add_guides(PailOptions *options, PailArena *arena);

/* The first channel of the output at that index. */
int pail_channels_of_output(const PailOptions *options, int output);

/* The first of its three channels, or 0 if the frame has none. */
int pail_channels_of_backdrop_tint(const PailOptions *options);
