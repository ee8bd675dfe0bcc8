/* The channels and displays of a frame, which follow from its Display, DisplayChannel and Quantize requests.
 */
#pragma once

#include "ri/call.h"

/* `call` is of WorldBegin. A display with no name is called after the scene. */
void pail_displays_resolve(PailOptions *options, const PailCall *call, const char *scene_name);
