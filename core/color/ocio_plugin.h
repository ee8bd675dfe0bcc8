/* The C interface of the plugin that holds OpenColorIO. Any thread may call it. `config` is a path, and
 * linear light has the primaries of Rec. 709. A config and its processors last as long as the process. */
#pragma once

#include <glib.h>

#define PAIL_OCIO_PLUGIN_FILE "pail-ocio.so"
/* The number changes with this header. */
#define PAIL_OCIO_PLUGIN_SYMBOL "pail_ocio_plugin_1"

typedef struct PailOcioProcessor PailOcioProcessor;

/* NULL is the default display, the display's default view, and the view's own look. */
typedef struct {
    const char *display, *view, *look;
} PailOcioView;

/* An error for a name that the config lacks lists those that it has. */
typedef struct {
    const PailOcioProcessor *(*to_linear)(const char *config, const char *color_space, GError **error);
    /* Fills in the display and the view with the config's spelling. */
    const PailOcioProcessor *(*to_display)(const char *config, PailOcioView *view, GError **error);
    /* Every PailOcioView of every display. */
    GArray *(*list_views)(const char *config, GError **error);
    void (*apply)(const PailOcioProcessor *processor, float (*colors)[3], int count);
} PailOcioPlugin;
