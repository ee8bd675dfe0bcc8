/* The choice of a format, a size and a quality. Its response is "export" or "cancel". */
#pragma once

#include <adwaita.h>

#include "paint/export.h"

#define PAIL_TYPE_EXPORT_DIALOG (pail_export_dialog_get_type())
G_DECLARE_FINAL_TYPE(PailExportDialog, pail_export_dialog, PAIL, EXPORT_DIALOG, AdwMessageDialog)

PailExportDialog *pail_export_dialog_new(GtkWindow *parent, PailViewerSettings *settings,
                                         PailExportOffer offer);
/* Leaves the path and the view as they are. */
void pail_export_dialog_fill_request(PailExportDialog *dialog, PailExportRequest *request);
