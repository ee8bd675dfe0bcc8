/* Drives the real window on an X server of the test's own. Keys and clicks arrive through xdotool. */
#pragma once

#include "support.h"
#include "ui/window.h"

/* Starts the application and returns its window, once that is on the screen. */
PailWindow *pail_test_start_viewer(void);
void pail_test_stop_viewer(PailWindow *window);

/* Opens the scene and waits until all of it is on the screen. */
void pail_test_open(PailWindow *window, const char *name);
void pail_test_wait_for_paint(PailWindow *window);

void pail_test_xdotool(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Moves the pointer to the middle of a pixel of the picture, and waits until the canvas has noticed. */
void pail_test_point_at(PailWindow *window, int x, int y);
void pail_test_point_at_widget(PailWindow *window, GtkWidget *widget);
/* 0xRRGGBB, as the canvas draws it at the middle of a pixel of the picture. */
uint32_t pail_test_color_at(PailWindow *window, int x, int y);

/* The first label in sight within `widget` that contains `text`, or NULL. */
GtkWidget *pail_test_find_label(void *widget, const char *text);
#define pail_test_wait_for_label(widget, text) pail_test_wait_until(pail_test_find_label(widget, text))
/* Of the button that has this label. */
GtkWidget *pail_test_find_button(void *widget, const char *text);
/* A window in sight other than `window`, or NULL. */
GtkWindow *pail_test_find_dialog(PailWindow *window);
/* In the row that has this title. */
GtkWidget *pail_test_find_control(PailWindow *window, const char *title, GType type);
void pail_test_focus_window(PailWindow *window, const char *title);
