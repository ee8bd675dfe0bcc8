#include "scene/channels.h"

#include "base/strings.h"

enum { DEPTH_CHANNEL = 4 };

int pail_channels_of_output(const PailOptions *options, int output)
{
    return DEPTH_CHANNEL + options->has_depth + pail_outputs_width(options, output);
}

int pail_channels_of_backdrop_tint(const PailOptions *options)
{
    int output = pail_outputs_find(options, PAIL_OUTPUT_BACKDROP_TINT);
    return output < 0 ? 0 : pail_channels_of_output(options, output);
}

static int moved(int channel, int place, int count)
{
    return channel < place ? channel : channel + count;
}

/* The arrays are shared with the world, so they are copied. */
static int insert(PailOptions *options, PailArena *arena, int place, const char *const *names, int count)
{
    const char **all = pail_arena_array(arena, const char *, options->channel_count + count);
    for (int i = 0; i < options->channel_count; i++)
        all[moved(i, place, count)] = options->channel_names[i];
    for (int i = 0; i < count; i++)
        all[place + i] = names[i];
    options->channel_names = all;
    options->channel_count += count;
    options->noisy_channel = moved(options->noisy_channel, place, count);
    options->sample_count_channel = moved(options->sample_count_channel, place, count);

    PailDisplay *displays = pail_arena_array(arena, PailDisplay, options->display_count);
    for (int i = 0; i < options->display_count; i++) {
        displays[i] = options->displays[i];
        int *channels = pail_arena_array(arena, int, displays[i].channel_count);
        for (int j = 0; j < displays[i].channel_count; j++)
            channels[j] = moved(displays[i].channels[j], place, count);
        displays[i].channels = channels;
    }
    options->displays = displays;
    return place;
}

int pail_channels_add_noisy(PailOptions *options, PailArena *arena)
{
    static const char *const names[] = {"noisy.r", "noisy.g", "noisy.b"};
    if (!options->noisy_channel)
        options->noisy_channel = insert(options, arena, options->channel_count, names, 3);
    return options->noisy_channel;
}

int pail_channels_add_sample_count(PailOptions *options, PailArena *arena)
{
    static const char *const names[] = {"samplecount"};
    if (!options->sample_count_channel)
        options->sample_count_channel = insert(options, arena, options->channel_count, names, 1);
    return options->sample_count_channel;
}

/* `letters` end the names of its channels. */
static void add_output(PailOptions *options, PailArena *arena, PailOutput output, const char *letters)
{
    const char *names[4];
    int width = pail_type_width(output.type);
    for (int i = 0; i < width; i++) {
        g_autofree char *name = g_strdup_printf("%s.%c", output.name, letters[i]);
        names[i] = pail_intern(name);
    }
    insert(options, arena, pail_channels_of_output(options, options->output_count), names, width);
    PailOutput *outputs = pail_arena_array(arena, PailOutput, options->output_count + 1);
    for (int i = 0; i < options->output_count; i++)
        outputs[i] = options->outputs[i];
    outputs[options->output_count++] = output;
    options->outputs = outputs;
}

void pail_channels_add_normal(PailOptions *options, PailArena *arena)
{
    if (pail_outputs_find(options, PAIL_OUTPUT_NORMAL) < 0)
        add_output(options, arena, (PailOutput){"normal", PAIL_TYPE_NORMAL, .source = PAIL_OUTPUT_NORMAL},
                   "xyz");
}

void pail_channels_add_object_ids(PailOptions *options, PailArena *arena)
{
    static const char *const layers[PAIL_CRYPTO_LAYERS] = {"CryptoObject00", "CryptoObject01",
                                                           "CryptoObject02"};
    if (pail_outputs_find(options, PAIL_OUTPUT_CRYPTO_OBJECT) >= 0)
        return;
    for (int i = 0; i < PAIL_CRYPTO_LAYERS; i++)
        add_output(options, arena,
                   (PailOutput){layers[i], PAIL_TYPE_HPOINT, .source = PAIL_OUTPUT_CRYPTO_OBJECT}, "rgba");
}

void pail_channels_add_backdrop_tint(PailOptions *options, PailArena *arena)
{
    if (!pail_channels_of_backdrop_tint(options))
        add_output(options, arena,
                   (PailOutput){"backdroptint", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_BACKDROP_TINT}, "rgb");
}

void pail_channels_add_guides(PailOptions *options, PailArena *arena)
{
    if (!options->has_depth)
        insert(options, arena, DEPTH_CHANNEL, (const char *const[]){"z"}, 1);
    options->has_depth = true;
    if (pail_outputs_find(options, PAIL_OUTPUT_ALBEDO) < 0)
        add_output(options, arena, (PailOutput){"albedo", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_ALBEDO},
                   "rgb");
    pail_channels_add_normal(options, arena);
}
