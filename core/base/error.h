/* For failures whose message is all that a caller needs of them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets `error` from a format, and gives false. */
#define pail_fail(error, ...) (g_set_error((error), G_FILE_ERROR, G_FILE_ERROR_FAILED, __VA_ARGS__), false)
