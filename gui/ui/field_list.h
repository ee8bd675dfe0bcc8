/* The rows of a sheet, with its minor fields folded away. It hides itself while it has none. */
#pragma once

#include <gtk/gtk.h>

#include "model/document.h"
#include "model/sheet.h"

#define PAIL_TYPE_FIELD_LIST (pail_field_list_get_type())
G_DECLARE_FINAL_TYPE(PailFieldList, pail_field_list, PAIL, FIELD_LIST, GtkBox)

/* Call it whenever the document has changed. `subject` is interned, or NULL for nothing. */
void pail_field_list_show(PailFieldList *list, PailDocument *document, const PailSheet *sheet,
                          const char *subject);
