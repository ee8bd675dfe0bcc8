/* The choice of a format. Its response is "export" or "cancel". */
#pragma once

#include <adwaita.h>

#include "paint/export.h"

#define PAIL_TYPE_EXPORT_DIALOG (pail_export_dialog_get_type())
G_DECLARE_FINAL_TYPE(PailExportDialog, pail_export_dialog, PAIL, EXPORT_DIALOG, AdwMessageDialog)

PailExportDialog *pail_export_dialog_new(GtkWindow *parent, PailViewerSettings *settings);
/* Without the path and the view. */
PailExportRequest pail_export_dialog_request(PailExportDialog *dialog);
