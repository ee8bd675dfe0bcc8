/* One labelled figure, with its bar and its note. */
#pragma once

#include <gtk/gtk.h>

#include "paint/facts.h"

#define PAIL_TYPE_FACT_ROW (pail_fact_row_get_type())
G_DECLARE_FINAL_TYPE(PailFactRow, pail_fact_row, PAIL, FACT_ROW, GtkBox)

void pail_fact_row_set(PailFactRow *row, const PailFact *fact);
