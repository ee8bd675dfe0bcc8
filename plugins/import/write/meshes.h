/* A part of a mesh as one RIB primitive. */
#pragma once

#include <stdio.h>

#include "model/model.h"

/* `vertices` are the part's, as they are posed. */
void import_write_part(FILE *rib, const ImportPart *part, const ImportVertices *vertices);
