#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether a view's name is that of a file with a baked transform; see host/view_table.h. */
static inline bool pail_view_is_table(const char *view)
{
    return view && (g_str_has_suffix(view, ".tif") || g_str_has_suffix(view, ".tiff"));
}
