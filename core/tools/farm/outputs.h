/* The files that a picture's displays become. A node has no screen, so a framebuffer becomes a TIFF, as it
 * does for `pail`. */
#pragma once

#include "host/guard.h"
#include "tools/command_line.h"

typedef struct {
    int display;
    bool is_main; /* the overrides of the command line apply to it */
    bool is_framebuffer;
    PailTarget target; /* its name is the final one; its strings belong to the array */
} PailFarmOutput;

/* An array of PailFarmOutput, for displays that are named in a scratch folder. */
GArray *pail_farm_outputs(const PailCommandLine *options, const PailDisplay *displays, int count,
                          const char *const *channel_names);

/* A guard for the scenes and the edits of `options`. */
PailGuard *pail_farm_guard_new(const PailCommandLine *options);
bool pail_farm_check_outputs(const GArray *outputs, PailGuard *guard, GError **error);
