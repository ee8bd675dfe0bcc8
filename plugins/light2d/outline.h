/* Tests a disc against the boundaries of all solids, to find pixels that lie wholly inside one. */
#pragma once

#include "scene.h"

/* False only if no boundary of any solid passes within `radius` of the point. */
bool light2d_outline_is_near(const Light2dScene *scene, Light2dPoint point, double radius);
