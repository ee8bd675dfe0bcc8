/* Receives pictures from other programs on the viewer's Unix socket, one thread to a connection. */
#pragma once

#include "model/event_queue.h"

typedef struct PailListener PailListener;

/* Fails with G_IO_ERROR_ADDRESS_IN_USE if another viewer listens. */
PailListener *pail_listener_new(PailEventQueue *queue, GError **error);
/* Hangs up on every sender. */
void pail_listener_free(PailListener *listener);
