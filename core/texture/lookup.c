/* Sorts out which channels a query gets from the file, and hands those to the kernels. */
#include "base/assert.h"
#include "base/wide.h"
#include "texture/kernels.h"
#include "texture/tiles.h"

#include <string.h>

static void fill_values(float *values, int count, float value)
{
    for (int i = 0; i < count; i++)
        values[i] = value;
}

static void look_up_channels(PailLookupKernel *kernel, PailTextureReader *reader, const PailTexture *texture,
                             const PailTextureQuery *query, float *results)
{
    pail_assert(query->stride % PAIL_LANES == 0);
    int first = query->first_channel, stride = query->stride;
    /* Materials ask for alpha as the fourth channel, whether or not the picture is grey. */
    if (first == 3 && texture->info.channel_count == 2)
        first = 1;
    int present = first < 0 ? 0 : CLAMP(texture->info.channel_count - first, 0, query->channel_count);
    for (int done = 0; done < present; done += PAIL_LOOKUP_MAX_CHANNELS) {
        PailTextureQuery part = *query;
        part.first_channel = first + done;
        part.channel_count = MIN(present - done, PAIL_LOOKUP_MAX_CHANNELS);
        kernel(reader, texture, &part, results + done * stride);
    }
    /* A grey picture that is read as a colour is grey, not red. */
    bool grey =
        texture->info.channel_count <= 2 && first == 0 && query->channel_count == 3 && query->fill == 0;
    for (int channel = grey ? 1 : present; channel < query->channel_count; channel++) {
        if (grey)
            memcpy(results + channel * stride, results, stride * sizeof(float));
        else
            fill_values(results + channel * stride, stride, query->fill);
    }
}

void pail_texture_lookup(PailTextureReader *reader, const PailTexture *texture, const PailTextureQuery *query,
                         float *results)
{
    look_up_channels(reader->kernels->texture, reader, texture, query, results);
}

void pail_environment_lookup(PailTextureReader *reader, const PailTexture *texture,
                             const PailTextureQuery *query, float *results)
{
    look_up_channels(reader->kernels->environment, reader, texture, query, results);
}

void pail_shadow_lookup(PailTextureReader *reader, const PailTexture *texture, const PailTextureQuery *query,
                        float *results)
{
    if (texture->info.kind == PAIL_TEXTURE_SHADOW) {
        reader->kernels->shadow(reader, texture, query, results);
        return;
    }
    pail_texture_reader_report(reader, texture, "is not a shadow map");
    fill_values(results, query->stride, 0);
}
