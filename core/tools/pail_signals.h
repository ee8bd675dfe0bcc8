/* SIGINT, SIGTERM, SIGHUP and their like cancel the render, so that it can keep its finished buckets. */
#pragma once

#include <pail/host.h>

void pail_signals_watch(PailRender *render);
/* Call this before the render is freed. */
void pail_signals_forget_render(void);

/* Stops watching. If a signal came, the process ends by it here, as shells and queue managers expect. */
void pail_signals_finish(void);

bool pail_signals_interrupted(void);
