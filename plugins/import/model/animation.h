/* Plays a model's channels. */
#pragma once

#include "model/model.h"

/* The time of the last key. */
double import_animation_end(const ImportModel *model);

/* Sets every channel's target. Before its first key and after its last, a channel keeps still. */
void import_animate(ImportModel *model, double seconds);
