/* The records of a render's frames and edits, kept compactly until they are asked for as JSON. */
#pragma once

#include <glib.h>
#include <pail/renderer.h>

typedef struct PailStatistics PailStatistics;

/* Any thread may call the functions of one PailStatistics at any time. */
PailStatistics *pail_statistics_new(const char *renderer_name);
void pail_statistics_free(PailStatistics *statistics);

void pail_statistics_begin_frame(PailStatistics *statistics, const PailFrameInfo *frame);
void pail_statistics_add_bucket(PailStatistics *statistics, const PailBucketRecord *record);
void pail_statistics_end_frame(PailStatistics *statistics, const PailFrameSummary *summary);
/* Only the last `most` are kept. */
void pail_statistics_add_edit(PailStatistics *statistics, double seconds, const PailFrameSummary *summary,
                              guint most);

char *pail_statistics_to_json(PailStatistics *statistics);
