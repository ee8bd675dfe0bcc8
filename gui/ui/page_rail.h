/* The side panel's tabs, in a column that is as wide as the longest title. It is one stop for Tab; the arrow
 * keys move within it. */
#pragma once

#include <adwaita.h>

#define PAIL_TYPE_PAGE_RAIL (pail_page_rail_get_type())
G_DECLARE_FINAL_TYPE(PailPageRail, pail_page_rail, PAIL, PAGE_RAIL, GtkBox)

void pail_page_rail_attach(PailPageRail *rail, AdwViewStack *stack);
/* Shows the page so many further on, or back, and wraps round. */
void pail_page_rail_step(PailPageRail *rail, int steps);
