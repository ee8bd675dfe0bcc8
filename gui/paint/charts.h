/* The two small charts: a histogram of a picture's values, and a timeline of its buckets per thread. */
#pragma once

#include <cairo.h>

#include "model/settings.h"
#include "paint/layers.h"
#include "paint/palette.h"

/* Bins are equal in stops. Values outside the range count in the end bins; zero counts nowhere. */
enum {
    PAIL_HISTOGRAM_LOWEST_STOP = -10,
    PAIL_HISTOGRAM_STOPS = 14,
    PAIL_HISTOGRAM_BINS = 6 * PAIL_HISTOGRAM_STOPS
};

typedef struct {
    int counts[3][PAIL_HISTOGRAM_BINS];
    bool grey;
} PailHistogram;

/* Of a large picture it takes an even scatter of pixels. */
void pail_histogram_fill(PailHistogram *histogram, const PailViewPicture *picture, int layer);
/* Marks where `exposure` puts white. */
void pail_histogram_draw(const PailHistogram *histogram, double exposure, cairo_t *cairo, int width,
                         int height);

void pail_timeline_draw(const PailViewPicture *picture, const PailViewOptions *options, cairo_t *cairo,
                        int width, int height);
/* The bucket nearest to a point given in fractions of the timeline, or NULL. */
const PailBucketRecord *pail_timeline_bucket_at(const PailViewPicture *picture, double x, double y);
/* The `count` slowest records, slowest first. */
GPtrArray *pail_slowest_buckets(const PailViewPicture *picture, const PailViewOptions *options, guint count);
