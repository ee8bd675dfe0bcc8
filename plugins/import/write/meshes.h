/* A part of a mesh as one RIB primitive. */
#pragma once

#include <stdio.h>

#include "model/model.h"

/* `vertices` are the part's, as they are posed. A long primitive is flushed to `file` as it is written. */
void import_write_part(GString *rib, FILE *file, const ImportPart *part, const ImportVertices *vertices);
