/* Light groups for a surface that runs the lights itself, and so hands over only their sum.
 *
 * Its shader runs again for each group that has an output: first without any of them, and then with one more
 * each time. A group's part is what it adds. So the parts sum to Ci whatever the shader does with its light,
 * and are exact if it is linear. The lights themselves have run, and cast no shadow ray again. */
#pragma once

#include "shading/lights.h"

/* Sets the `groups` of the lobes, after `surface` has run on `points`. */
void pail_points_split_groups(PailPoints *points, PailVariant *surface);
