/* An export's progress, with a button that cancels it. It stays out of sight for one that is quick. */
#pragma once

#include <gtk/gtk.h>

#include "paint/export.h"

#define PAIL_TYPE_EXPORT_BAR (pail_export_bar_get_type())
G_DECLARE_FINAL_TYPE(PailExportBar, pail_export_bar, PAIL, EXPORT_BAR, GtkBox)

PailExportBar *pail_export_bar_new(const PailExportJob *export, const char *path);
GCancellable *pail_export_bar_cancellable(PailExportBar *bar);
/* Before the job is freed. Takes the bar out of its box. */
void pail_export_bar_finish(PailExportBar *bar);
