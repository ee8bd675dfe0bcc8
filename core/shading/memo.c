/* Keeps a grid's costly values, each set of them in one block of memory. */
#include "shading/memo.h"

#include "base/pages.h"

/* A shader that would remember more, in a long loop, runs whole each time. */
enum { MAX_REMEMBERED = 256 };

typedef struct {
    int index, version;
    PailLightOutput *sample;
    size_t bytes;
} KeptSample;

struct PailShadingMemo {
    int shading;              /* the first version of the one that it is for */
    const PailVariant *whole; /* that the values are for, or NULL */
    PailVariant *lit;         /* the slice that recalls them, or `whole` if there were too many */
    PailChannel *values;      /* while recording, in the grid's arena */
    int value_count;
    int position; /* of the next to remember or recall */
    PailVariant *recording_for;
    size_t bytes;
    KeptSample *samples;
    int sample_count;
};

PailShadingMemo *pail_memo_new(void)
{
    return g_new0(PailShadingMemo, 1);
}

void pail_shading_memo_free(PailShadingMemo *memo)
{
    if (!memo)
        return;
    pail_shading_memo_forget_lights(memo);
    g_free(memo->samples);
    g_free(memo->values);
    g_free(memo);
}

void pail_shading_memo_forget_lights(PailShadingMemo *memo)
{
    while (memo && memo->sample_count > 0)
        g_free(memo->samples[--memo->sample_count].sample);
}

size_t pail_shading_memo_bytes(const PailShadingMemo *memo)
{
    size_t bytes = memo ? sizeof *memo + memo->bytes : 0;
    for (int i = 0; memo && i < memo->sample_count; i++)
        bytes += sizeof(KeptSample) + memo->samples[i].bytes;
    return bytes;
}

/* ---- Blocks */

static size_t data_bytes(const PailChannel *channels, int count, int stride)
{
    size_t floats = 0;
    for (int i = 0; i < count; i++)
        floats += channels[i].varying ? stride : PAIL_LANES;
    return floats * sizeof(float);
}

static void *append(char **end, const void *data, size_t size)
{
    void *copy = *end;
    *end += size;
    return size > 0 ? memcpy(copy, data, size) : copy;
}

static void append_data(char **end, PailChannel *channels, int count, int stride)
{
    for (int i = 0; i < count; i++)
        channels[i].data = append(end, channels[i].data, data_bytes(&channels[i], 1, stride));
}

/* A cancelled ray or lookup gives up with a wrong result. */
static bool was_cancelled(const PailPoints *points)
{
    const atomic_bool *cancelled = points->worker->shading->settings.cancelled;
    return cancelled && atomic_load(cancelled);
}

/* ---- The surface's values */

PailVariant *pail_memo_begin(PailPoints *points, const PailBoundShaders *bound)
{
    PailShadingMemo *memo = points->memo;
    memo->position = 0;
    if (memo->shading != points->worker->shading->first_version) {
        memo->shading = points->worker->shading->first_version;
        memo->whole = NULL;
        pail_shading_memo_forget_lights(memo);
    }
    if (memo->whole == bound->variants[PAIL_ROLE_SURFACE]) {
        pail_prefetch(memo->values, memo->bytes);
        return memo->lit;
    }
    g_free(memo->values);
    memo->values = pail_arena_array(points->worker->grid_memory, PailChannel, MAX_REMEMBERED);
    memo->bytes = 0;
    memo->whole = NULL;
    memo->recording_for = bound->variants[PAIL_ROLE_SURFACE];
    memo->lit = pail_worker_slice(points->worker, bound, PAIL_SLICE_LIT);
    return pail_worker_slice(points->worker, bound, PAIL_SLICE_RECORDING);
}

void pail_run_remember(PailRun *run, const PailInstruction *instruction)
{
    PailShadingMemo *memo = run->points->memo;
    for (int i = 0; i < instruction->result_count && memo->position <= MAX_REMEMBERED; i++, memo->position++)
        if (memo->position < MAX_REMEMBERED)
            memo->values[memo->position] = pail_channel_copy(
                run->points->worker->grid_memory, run->registers[instruction->results[i]].value, run->stride);
}

void pail_op_recall(PailRun *run, const PailInstruction *instruction)
{
    PailShadingMemo *memo = run->points->memo;
    pail_assert(memo->position + instruction->result_count <= memo->value_count);
    for (int i = 0; i < instruction->result_count; i++)
        run->registers[instruction->results[i]].value = memo->values[memo->position++];
}

void pail_memo_end(PailPoints *points, bool finished)
{
    PailShadingMemo *memo = points->memo;
    PailVariant *whole = g_steal_pointer(&memo->recording_for);
    if (!whole) {
        pail_assert(!finished || memo->lit == memo->whole || memo->position == memo->value_count);
        return;
    }
    const PailChannel *recorded = g_steal_pointer(&memo->values);
    if (!finished || was_cancelled(points))
        return;
    memo->whole = whole;
    if (memo->position > MAX_REMEMBERED) {
        memo->lit = whole;
        return;
    }
    int count = memo->value_count = memo->position, stride = points->grid->stride;
    memo->bytes = count * sizeof(PailChannel) + data_bytes(recorded, count, stride);
    char *end = g_malloc(memo->bytes);
    memo->values = append(&end, recorded, count * sizeof(PailChannel));
    append_data(&end, memo->values, count, stride);
    pail_assert(end == (char *)memo->values + memo->bytes);
}

/* ---- Lights */

static KeptSample *slot_of(const PailShadingMemo *memo, int index)
{
    for (int i = 0; i < memo->sample_count; i++)
        if (memo->samples[i].index == index)
            return &memo->samples[i];
    return NULL;
}

static int version_of(const PailPoints *points, int index)
{
    return g_array_index(points->worker->shading->light_versions, int, index);
}

const PailLightOutput *pail_memo_find_light(const PailPoints *points, int index)
{
    const KeptSample *kept = slot_of(points->memo, index);
    return kept && kept->version == version_of(points, index) ? kept->sample : NULL;
}

static size_t sample_bytes(const PailLightOutput *sample, int stride)
{
    size_t bytes = sizeof *sample + data_bytes(sample->L, 3, stride) + data_bytes(sample->Cl, 3, stride) +
                   data_bytes(sample->Ol, 3, stride) + data_bytes(&sample->lit, 1, stride);
    for (int i = 0; i < sample->messages.count; i++) {
        int width = pail_sl_width(sample->messages.items[i].type);
        bytes += sizeof(PailMessage) + width * sizeof(PailChannel) +
                 data_bytes(sample->messages.items[i].channels, width, stride);
    }
    return bytes;
}

static PailLightOutput *copy_sample(const PailLightOutput *sample, size_t bytes, int stride)
{
    char *end = g_malloc(bytes);
    PailLightOutput *copy = append(&end, sample, sizeof *sample);
    append_data(&end, copy->L, 3, stride);
    append_data(&end, copy->Cl, 3, stride);
    append_data(&end, copy->Ol, 3, stride);
    append_data(&end, &copy->lit, 1, stride);
    copy->messages.items = append(&end, sample->messages.items, sample->messages.count * sizeof(PailMessage));
    for (int i = 0; i < sample->messages.count; i++) {
        const PailChannel *original = sample->messages.items[i].channels;
        int width = pail_sl_width(sample->messages.items[i].type);
        PailChannel *channels = copy->messages.items[i].channels =
            append(&end, original, width * sizeof(PailChannel));
        append_data(&end, channels, width, stride);
        copy->nondiffuse = sample->nondiffuse == original ? channels : copy->nondiffuse;
        copy->nonspecular = sample->nonspecular == original ? channels : copy->nonspecular;
    }
    pail_assert(end == (char *)copy + bytes);
    return copy;
}

void pail_memo_keep_light(PailPoints *points, int index, const PailLightOutput *sample)
{
    PailShadingMemo *memo = points->memo;
    if (was_cancelled(points))
        return;
    KeptSample *kept = slot_of(memo, index);
    if (kept) {
        g_free(kept->sample);
    } else {
        memo->samples = g_renew(KeptSample, memo->samples, memo->sample_count + 1);
        kept = &memo->samples[memo->sample_count++];
    }
    size_t bytes = sample_bytes(sample, points->grid->stride);
    *kept = (KeptSample){index, version_of(points, index), copy_sample(sample, bytes, points->grid->stride),
                         bytes};
}
