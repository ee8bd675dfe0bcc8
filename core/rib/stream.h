/* How the calls of the C binding, in libpail, reach the interpreter, in a renderer plugin: as requests, with
 * no text between. A request with no name carries RIB text from RiArchiveRecord as its one string. */
#pragma once

#include "rib/request.h"

/* The calls between RiBegin and RiEnd. */
struct PailRequestStream {
    /* Waits for a request, which is valid until the next call. NULL at the end. */
    const PailRequest *(*next)(PailRequestStream *stream);
};

typedef void (*PailRequestListener)(void *user, const PailRequest *request);

/* Calls `run`, and tells `listener` of the Ri calls that it makes on this thread, for a DynamicLoad
 * procedural. `detail` is what any RiProcedural among them passes to its own subdivision function. */
typedef void PailRiCapture(void (*run)(void *user), void *user, float detail, PailRequestListener listener,
                           void *listener_user);

PAIL_EXPORT PailRiCapture pail_ri_capture;
