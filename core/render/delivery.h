/* The way of filtered buckets to the observer: denoising, exposure, the imager and the crop.
 *
 * A pipeline may render more than the crop, for the denoiser or for adaptive sampling, and the observer hears
 * only of what lies within. A frame that is denoised sends its buckets as rough ones, keeps their pixels, and
 * sends them all again at the end. */
#pragma once

#include "render/schedule.h"

typedef struct PailDelivery PailDelivery;

/* What a pipeline must render for the frame's crop. */
PailRect pail_delivery_region(const PailFrame *frame, const PailPass *pass);

PailDelivery *pail_delivery_new(const PailPipeline *pipeline, const PailPass *pass);
void pail_delivery_free(PailDelivery *delivery);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailDelivery, pail_delivery_free)

/* Of those that the observer hears of. */
int pail_delivery_bucket_count(const PailDelivery *delivery);

/* The second filter that the denoiser needs, or NULL. */
const PailFilter *pail_delivery_box_filter(const PailDelivery *delivery);

/* These three are for each bucket in turn, from any thread. */
void pail_delivery_begin(const PailDelivery *delivery, int bucket, int thread);
/* Turns the filter's pixels into the picture's. Unless they are rough, those of the box filter follow them.
 */
void pail_delivery_develop(PailDelivery *delivery, PailRenderThread *thread, int bucket, bool rough,
                           float *pixels);
/* `progress` is the share of the frame's sampling that is done by the end of the bucket's round. */
void pail_delivery_send(PailDelivery *delivery, int bucket, PailBucketRecord record, double progress,
                        const float *pixels);

/* After the last round. Returns the seconds that denoising took. */
double pail_delivery_finish(PailDelivery *delivery);
