/* Properties as blocks of edits, and snapshots as the comments that follow all blocks. */
#pragma once

#include "model/properties.h"
#include "model/rib_text.h"

/* Labels, surfaces, objects and options. */
enum { PAIL_PROPERTY_BLOCKS = 4 };

void pail_properties_write_blocks(const GArray *properties, GString *text);
/* After `EditBegin "kind"`, to its end. It leaves a block of lights unread unless that holds labels. False
 * for what the writer never writes. */
bool pail_properties_read_block(GArray *properties, const char *kind, PailTokens *tokens);

void pail_properties_write_snapshots(const GArray *properties, GString *text);
/* Wherever they stand in `text`. */
void pail_properties_read_snapshots(GArray *properties, const char *text);
/* Only those at its end, if writing them gives the same bytes. Returns the length of what comes before. */
size_t pail_properties_read_last_snapshots(GArray *properties, const char *text);

/* The groups of lights anywhere in `text`, since the renderer does not tell of those. */
void pail_properties_read_groups(GArray *properties, const char *text);
