/* The canvas's tools. Each function adds one. */
#pragma once

#include "ui/canvas.h"

/* Drags the picture and selects pixels; marks the selection and the buckets in progress. */
void pail_add_navigate_tool(PailCanvas *canvas);
/* Draws the selected pixel's path. */
void pail_add_path_tool(PailCanvas *canvas);
/* Drags out a region to render. */
void pail_add_region_tool(PailCanvas *canvas);
/* Drags the line between sides A and B. */
void pail_add_wipe_tool(PailCanvas *canvas);
/* Moves and aims lights by their handles, and places highlights. */
void pail_add_lights_tool(PailCanvas *canvas);
/* Orbits, pans and dollies the scene's camera. */
void pail_add_camera_tool(PailCanvas *canvas);
