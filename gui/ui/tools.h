/* The canvas's tools. Each function adds one. */
#pragma once

#include "model/space.h"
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
/* Turns a dome by a knob on a compass. */
void pail_add_dome_tool(PailCanvas *canvas);
/* Selects objects, and moves them by their arrows. */
void pail_add_objects_tool(PailCanvas *canvas);
/* Orbits, pans, dollies and focuses the scene's camera, or moves the light that is looked through. */
void pail_add_camera_tool(PailCanvas *canvas);

/* ---- For the tools that edit */

PailSceneEditor *pail_tool_editor(PailCanvas *canvas);
/* NULL if there is none to edit. */
const PailViewPicture *pail_tool_picture(PailCanvas *canvas);
PailRasterPoint pail_tool_to_widget(PailCanvas *canvas, PailRasterPoint raster);
/* Whether the pointer is on a handle at that place in the picture. */
bool pail_tool_is_near(PailCanvas *canvas, PailRasterPoint raster, const PailPointer *pointer);
/* Over the whole widget; to be destroyed. */
cairo_t *pail_tool_begin_drawing(PailCanvas *canvas, GtkSnapshot *snapshot);
/* Lines in the world, as paint/outlines.h makes them, within the edited picture. */
void pail_tool_draw_lines(PailCanvas *canvas, cairo_t *cairo, const GArray *ends, PailColor color);
