/* One light in the list: its name and shader, and its solo and mute buttons. */
#pragma once

#include <gtk/gtk.h>

#include "model/document.h"

#define PAIL_TYPE_LIGHT_ROW (pail_light_row_get_type())
G_DECLARE_FINAL_TYPE(PailLightRow, pail_light_row, PAIL, LIGHT_ROW, GtkBox)

/* It keeps itself up to date. */
PailLightRow *pail_light_row_new(PailDocument *document);
/* `name` is a light's handle or a group's name, interned. */
void pail_light_row_show(PailLightRow *row, const char *name, bool is_group);
