/* The largest costs of one kind, under a heading. A click highlights one in the picture, until the next
 * click or until the list is out of sight. */
#pragma once

#include <gtk/gtk.h>

#include "model/document.h"

#define PAIL_TYPE_COST_LIST (pail_cost_list_get_type())
G_DECLARE_FINAL_TYPE(PailCostList, pail_cost_list, PAIL, COST_LIST, GtkBox)

/* Of the document's picture. The list hides if that has none. */
void pail_cost_list_show(PailCostList *list, PailDocument *document, PailCostKind kind);
