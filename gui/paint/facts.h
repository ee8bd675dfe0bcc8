/* Labelled figures, ready for a panel to list. */
#pragma once

#include "model/picture.h"

typedef struct {
    char *label, *value;
    char *note;   /* to go below them; or NULL */
    double share; /* 0 to 1 for a bar behind the row, or 0 */
} PailFact;

/* An array of PailFact. */
GArray *pail_facts_new(void);
/* Takes `value`. */
void pail_facts_add(GArray *facts, const char *label, char *value, double share);
/* Gives the last fact a note, which it takes. */
void pail_facts_annotate(GArray *facts, char *note);

char *pail_format_seconds(double seconds);
char *pail_format_count(double count);
char *pail_format_share(double share);
char *pail_format_color(const float color[3]);
char *pail_format_surface(const char *object, const char *shader);
/* Translated; 0 is the total, and the stages follow. */
const char *pail_stage_label(int stage);

/* They add up to `total`, with a row for any rest. */
void pail_facts_add_stages(GArray *facts, const double *stage_seconds, double total);
void pail_facts_add_counters(GArray *facts, const PailCounter *counters, int count);
void pail_facts_add_frame(GArray *facts, const PailViewPicture *picture);
void pail_facts_add_bucket(GArray *facts, const PailBucketRecord *record);
/* The shading rate of each surface that the pixel shows. */
void pail_facts_add_surfaces(GArray *facts, const PailPixelDetail *pixel);
/* As stored if the scene's Exposure has encoded it, and as linear light. */
void pail_facts_add_color(GArray *facts, const PailFrameInfo *frame, const float pixel[3]);
/* Its position, time and lens position, and then each hit. */
void pail_facts_add_sample(GArray *facts, const PailSampleDetail *sample);
