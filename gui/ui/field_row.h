/* The control for one field of a sheet. */
#pragma once

#include <gtk/gtk.h>

#include "model/document.h"
#include "model/sheet.h"

#define PAIL_TYPE_FIELD_ROW (pail_field_row_get_type())
G_DECLARE_FINAL_TYPE(PailFieldRow, pail_field_row, PAIL, FIELD_ROW, GtkListBoxRow)

PailFieldRow *pail_field_row_new(PailDocument *document, const PailSheet *sheet, const char *subject,
                                 const PailField *field);
/* Whether it was made for this field, whatever its value. */
bool pail_field_row_is_for(PailFieldRow *row, const PailField *field);
void pail_field_row_update(PailFieldRow *row, const PailField *field);
