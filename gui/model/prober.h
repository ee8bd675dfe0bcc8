/* Casts rays into a render's scene on a thread of its own, so that a click neither waits for the picture nor
 * stops it. */
#pragma once

#include "model/event_queue.h"
#include "remote/remote_render.h"

typedef struct PailProber PailProber;

typedef enum { PAIL_PROBE_PICK, PAIL_PROBE_LIGHT, PAIL_PROBE_PURPOSE_COUNT } PailProbePurpose;

PailProber *pail_prober_new(PailEventQueue *queue);
void pail_prober_free(PailProber *prober);

/* From any thread. When it returns, the render before is no longer in use. `render` may be NULL. */
void pail_prober_set_render(PailProber *prober, PailRemoteRender *render);

/* The answer is a PAIL_EVENT_PROBED with `command`. It may be all misses once a newer probe has that purpose.
 */
void pail_prober_cast(PailProber *prober, PailProbePurpose purpose, guint command, const PailProbeRay *rays,
                      int count);
