/* Writes the records of pail/scene.h as the frames of a RIB, with a model's camera and studio for a stage
 * that lacks its own. A frame's records come in this order: camera and options, lights, and the rest. */
#pragma once

#include <pail/scene.h>
#include <stdio.h>

#include "formats.h"

typedef struct StageRib StageRib;

StageRib *stage_rib_new(FILE *file, const char *path, const ImportOptions *options,
                        const ImportListener *listener);
void stage_rib_free(StageRib *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StageRib, stage_rib_free)

/* Takes the stage's bound, with y up. `origin` gets the point that is to be the origin of the RIB. */
bool stage_rib_survey(StageRib *writer, const double min[3], const double max[3], double origin[3],
                      GError **error);

/* `picture` is the name of its file. */
void stage_rib_begin_frame(StageRib *writer, int number, const char *picture, bool has_lights);
PailHandle stage_rib_add(StageRib *writer, PailRecordKind kind, const void *definition);
void stage_rib_end_frame(StageRib *writer);
