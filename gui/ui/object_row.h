/* One object in the list: its name, its shader, and a button that hides it. */
#pragma once

#include <gtk/gtk.h>

#include "model/document.h"

#define PAIL_TYPE_OBJECT_ROW (pail_object_row_get_type())
G_DECLARE_FINAL_TYPE(PailObjectRow, pail_object_row, PAIL, OBJECT_ROW, GtkBox)

PailObjectRow *pail_object_row_new(PailDocument *document);
/* `name` is interned. */
void pail_object_row_show(PailObjectRow *row, const char *name);
