#include "scene/options.h"

const char *const pail_filter_names[] = {"box",  "triangle", "catmull-rom",     "gaussian",
                                         "sinc", "mitchell", "blackman-harris", NULL};

PailOptions pail_options_default(const PailSearchPaths *search_paths)
{
    return (PailOptions){.x_samples = 2,
                         .y_samples = 2,
                         .jitter = true,
                         .filter = PAIL_FILTER_GAUSSIAN,
                         .filter_width = 2,
                         .filter_height = 2,
                         .depth_opacity = {0.996f, 0.996f, 0.996f},
                         .gain = 1,
                         .gamma = 1,
                         .max_ray_depth = 5,
                         .search_paths = search_paths};
}
