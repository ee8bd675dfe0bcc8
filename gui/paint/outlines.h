/* The shapes of lights, objects and the camera, as lines in world space. Each function appends to `ends`, an
 * array of PailVec3 in which every two make a line. */
#pragma once

#include "model/manipulator.h"

/* A cone that is `reach` long, a rectangle or a disc; nothing for other lights. Their sizes are in the units
 * of the camera, of which the world's has `scale`. A cone without its apex is only its rim. */
void pail_outline_light(GArray *ends, const PailLightInfo *light, double reach, double scale, bool has_apex);
/* Its corners are numbered as those of a PailBound. */
void pail_outline_box(GArray *ends, const PailVec3 corners[8]);
/* What it sees, as far as `depth`. */
void pail_outline_camera(GArray *ends, const PailShotInfo *shot, double depth);

/* Gives the part of a line that is in front of the camera. False if there is none. */
bool pail_outline_project(const PailFrameInfo *frame, const PailVec3 ends[2], PailRasterPoint seen[2]);
