/* SIGINT, SIGTERM, SIGHUP and their like cancel the renders, so that they can keep their finished buckets. */
#pragma once

#include <pail/host.h>

/* A render with checkpoints gets longer to stop. */
void pail_signals_start(bool has_checkpoints);

/* From any thread. A render that comes after a signal is cancelled at once. Forget it before it is freed. */
void pail_signals_watch(PailRender *render);
void pail_signals_forget(PailRender *render);

bool pail_signals_interrupted(void);

/* Stops watching. If a signal came, the process ends by it here, as shells and queue managers expect. */
void pail_signals_finish(void);
