/* The control for one parameter of one light. */
#pragma once

#include <gtk/gtk.h>

#include "model/light_editor.h"

#define PAIL_TYPE_PARAMETER_ROW (pail_parameter_row_get_type())
G_DECLARE_FINAL_TYPE(PailParameterRow, pail_parameter_row, PAIL, PARAMETER_ROW, GtkListBoxRow)

/* NULL for a parameter that has no control. */
PailParameterRow *pail_parameter_row_new(PailLightEditor *editor, const char *handle,
                                         const PailParameter *parameter);
/* Shows the value that the light now has. */
void pail_parameter_row_update(PailParameterRow *row);
