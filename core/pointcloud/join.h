/* Joins what the calls of bake3d() give into one cloud, which does not depend on the order of the calls. */
#pragma once

#include "pointcloud/cloud.h"

/* `parts` holds PailPointClouds, and is emptied. The result has all their channels, sorted by name, and is 0
 * where a point was given no value. Points that lie at one place and face one way become one, with the mean
 * of their values. NULL if channels of one name differ in width, or past a limit. */
PailPointCloud *pail_point_cloud_join(GPtrArray *parts, GError **error);

/* Writes the join of `count` files. */
bool pail_point_cloud_join_files(const char *const *sources, int count, const char *target, GError **error);
