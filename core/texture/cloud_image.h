/* A picture of a point cloud that was baked at (s, t, 0), as by bake(). */
#pragma once

#include "texture/image.h"

/* Of the cloud's first channel, with about a texel for each point. It is black where there are none. */
PailImage *pail_image_of_point_cloud(const char *path, GError **error);
