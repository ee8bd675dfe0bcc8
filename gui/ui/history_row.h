/* A row of the history page. */
#pragma once

#include <adwaita.h>

#include "model/document.h"

#define PAIL_TYPE_HISTORY_ROW (pail_history_row_get_type())
G_DECLARE_FINAL_TYPE(PailHistoryRow, pail_history_row, PAIL, HISTORY_ROW, GtkListBoxRow)

PailHistoryRow *pail_history_row_new(guint number);
guint pail_history_row_number(PailHistoryRow *row);
/* The history must still hold the row's picture. */
void pail_history_row_update(PailHistoryRow *row, PailDocument *document);
