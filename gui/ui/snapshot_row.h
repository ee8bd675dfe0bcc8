/* One snapshot: its name, and buttons that restore it, compare with it and delete it. */
#pragma once

#include <gtk/gtk.h>

#include "model/document.h"

#define PAIL_TYPE_SNAPSHOT_ROW (pail_snapshot_row_get_type())
G_DECLARE_FINAL_TYPE(PailSnapshotRow, pail_snapshot_row, PAIL, SNAPSHOT_ROW, GtkListBoxRow)

PailSnapshotRow *pail_snapshot_row_new(PailDocument *document);
/* `name` is interned. */
void pail_snapshot_row_show(PailSnapshotRow *row, const char *name);
