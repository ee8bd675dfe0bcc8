/* Why the scene cannot take what it was given. */
#pragma once

#include <glib.h>

#define PAIL_SCENE_FAULT (g_quark_from_static_string("pail-scene-fault"))

/* Sets a GError, and is false. */
#define pail_scene_fault(error, ...) (g_set_error((error), PAIL_SCENE_FAULT, 0, __VA_ARGS__), false)
