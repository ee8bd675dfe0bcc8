#include "model/animation.h"

#include <math.h>

#include "base/assert.h"

double import_animation_end(const ImportModel *model)
{
    double end = 0;
    for (guint i = 0; i < model->channels->len; i++) {
        const ImportChannel *channel = &g_array_index(model->channels, ImportChannel, i);
        end = fmax(end, channel->times[channel->key_count - 1]);
    }
    return end;
}

/* The last key that is not after `time`, or else the first. */
static size_t find_key(const ImportChannel *channel, float time)
{
    size_t low = 0, high = channel->key_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(channel->times[middle] <= time ? &low : &high) = middle;
    }
    return low;
}

/* The weights of two quaternions, for an even turn by the shorter way. */
static void weigh_spherically(const float *from, const float *to, double share, double weights[2])
{
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)from[i] * to[i];
    double angle = acos(fmin(fabs(cosine), 1));
    weights[0] = angle > 1e-6 ? sin((1 - share) * angle) / sin(angle) : 1 - share;
    weights[1] = copysign(angle > 1e-6 ? sin(share * angle) / sin(angle) : share, cosine);
}

/* Times are compared as the floats that files hold, so that a frame which falls on a key meets it. */
static void sample(const ImportChannel *channel, float time)
{
    pail_assert(channel->key_count > 0);
    size_t key = find_key(channel, time), next = MIN(key + 1, channel->key_count - 1), width = channel->width;
    double span = (double)channel->times[next] - channel->times[key];
    bool moves = span > 0 && channel->interpolation != IMPORT_STEP;
    double t = moves ? fmax(((double)time - channel->times[key]) / span, 0) : 0;
    if (channel->interpolation == IMPORT_CUBIC) {
        const float *from = channel->values + (3 * key + 1) * width, *from_slope = from + width;
        const float *to = channel->values + (3 * next + 1) * width, *to_slope = to - width;
        double share = t * t * (3 - 2 * t);
        for (size_t i = 0; i < width; i++)
            channel->target[i] = (1 - share) * from[i] + share * to[i] +
                                 span * t * (1 - t) * ((1 - t) * from_slope[i] - t * to_slope[i]);
        return;
    }
    const float *from = channel->values + key * width, *to = channel->values + next * width;
    double weights[2] = {1 - t, t};
    if (channel->interpolation == IMPORT_SPHERICAL)
        weigh_spherically(from, to, t, weights);
    for (size_t i = 0; i < width; i++)
        channel->target[i] = weights[0] * from[i] + weights[1] * to[i];
}

void import_animate(ImportModel *model, double seconds)
{
    for (guint i = 0; i < model->channels->len; i++)
        sample(&g_array_index(model->channels, ImportChannel, i), (float)seconds);
}
