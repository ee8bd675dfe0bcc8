/* The widget that shows the document's picture. It zooms; all else that the pointer does, and all that is
 * drawn over the picture and its overlay, belongs to tools.
 *
 * Signals: view-changed (), when the zoom or position has; pointer-moved (). */
#pragma once

#include <gtk/gtk.h>

#include "model/document.h"
#include "paint/palette.h"

#define PAIL_TYPE_CANVAS (pail_canvas_get_type())
G_DECLARE_FINAL_TYPE(PailCanvas, pail_canvas, PAIL, CANVAS, GtkWidget)

typedef struct {
    double x, y;                 /* in the widget */
    double picture_x, picture_y; /* in pixels of the uncropped image */
    guint button;                /* 0 while hovering */
    GdkModifierType modifiers;
    bool dragged; /* it has moved too far since the press to be a click */
} PailPointer;

/* A tool added later is asked first and draws on top. Any function may be NULL. All are called only while
 * there is a picture. */
typedef struct {
    /* Draws the tool's layer, in widget coordinates. */
    void (*snapshot)(void *tool, PailCanvas *canvas, GtkSnapshot *snapshot);
    /* The name of a cursor, or NULL to leave it to the next tool. */
    const char *(*cursor)(void *tool, PailCanvas *canvas, const PailPointer *pointer);
    /* True takes the pointer: this tool alone then gets `drag` and `release`. */
    bool (*press)(void *tool, PailCanvas *canvas, const PailPointer *pointer);
    void (*drag)(void *tool, PailCanvas *canvas, const PailPointer *pointer);
    void (*release)(void *tool, PailCanvas *canvas, const PailPointer *pointer);
    /* True keeps the canvas from zooming. */
    bool (*scroll)(void *tool, PailCanvas *canvas, const PailPointer *pointer, double steps);
    GDestroyNotify free;
    /* An arrow key, as a step to the right and down. True keeps the canvas from panning. */
    bool (*arrow)(void *tool, PailCanvas *canvas, int dx, int dy, GdkModifierType modifiers);
} PailToolClass;

void pail_canvas_attach(PailCanvas *canvas, PailDocument *document);
void pail_canvas_add_tool(PailCanvas *canvas, const PailToolClass *class, void *tool);
PailDocument *pail_canvas_document(PailCanvas *canvas);
const PailViewOptions *pail_canvas_options(PailCanvas *canvas);

/* Pixels of the screen to one of the picture. */
double pail_canvas_zoom(PailCanvas *canvas);
/* About the selected pixel if it is in view, else the middle. */
void pail_canvas_set_zoom(PailCanvas *canvas, double zoom);
void pail_canvas_step_zoom(PailCanvas *canvas, int steps);
/* And keeps fitting until the next zoom or pan. */
void pail_canvas_fit(PailCanvas *canvas);
void pail_canvas_pan(PailCanvas *canvas, double dx, double dy);
/* Centres `rect`, zooming in if it would be tiny. */
void pail_canvas_reveal(PailCanvas *canvas, PailRect rect);
PailRect pail_canvas_visible(PailCanvas *canvas);
graphene_rect_t pail_canvas_to_widget(PailCanvas *canvas, PailArea area);

/* False when the pointer is elsewhere. */
bool pail_canvas_pointer_pixel(PailCanvas *canvas, int *x, int *y);
/* Whether the last frame showed everything as it now is. */
bool pail_canvas_is_painted(PailCanvas *canvas);

/* For tools: a line around `area` of the picture, with a dark edge so that it shows on any colour. */
void pail_canvas_outline(PailCanvas *canvas, GtkSnapshot *snapshot, PailArea area, PailColor color,
                         float width);
