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
    bool needs_whole_grid; /* the last run did */
    bool is_excerpt;
    bool is_mostly_seen;
    struct Excerpt *excerpt; /* or NULL */
    size_t excerpt_bytes;
};

/* One block: this, the points' numbers, P, and the memo's values. */
typedef struct Excerpt {
    PailExcerpt excerpt;
    PailShadingMemo memo;
} Excerpt;

/* The points of a channel that go into a copy of it. */
typedef struct {
    int stride;             /* of the copy */
    const uint16_t *points; /* or NULL for all */
} Selection;

static void drop_excerpt(PailShadingMemo *memo)
{
    if (!memo->excerpt)
        return;
    pail_shading_memo_forget_lights(&memo->excerpt->memo);
    g_free(memo->excerpt->memo.samples);
    g_clear_pointer(&memo->excerpt, g_free);
}

PailShadingMemo *pail_memo_new(void)
{
    return g_new0(PailShadingMemo, 1);
}

void pail_shading_memo_free(PailShadingMemo *memo)
{
    if (!memo)
        return;
    drop_excerpt(memo);
    pail_shading_memo_forget_lights(memo);
    g_free(memo->samples);
    g_free(memo->values);
    g_free(memo);
}

void pail_shading_memo_forget_lights(PailShadingMemo *memo)
{
    if (!memo)
        return;
    if (memo->sample_count > 0)
        drop_excerpt(memo);
    while (memo->sample_count > 0)
        g_free(memo->samples[--memo->sample_count].sample);
}

size_t pail_shading_memo_bytes(const PailShadingMemo *memo)
{
    size_t bytes = memo ? sizeof *memo + memo->bytes : 0;
    for (int i = 0; memo && i < memo->sample_count; i++)
        bytes += sizeof(KeptSample) + memo->samples[i].bytes;
    if (memo && memo->excerpt)
        bytes += sizeof(PailExcerpt) + pail_shading_memo_bytes(&memo->excerpt->memo);
    return bytes;
}

bool pail_memo_has_excerpt(const PailShadingMemo *memo)
{
    return memo->excerpt != NULL;
}

void pail_memo_prefetch_excerpt(const PailShadingMemo *memo)
{
    if (memo->excerpt)
        pail_prefetch(memo->excerpt, memo->excerpt_bytes);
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

static float *append_selected(char **end, const float *data, Selection selection)
{
    float *copy = (float *)*end;
    for (int i = 0; i < selection.stride; i++)
        copy[i] = data[selection.points[i]];
    *end = (char *)(copy + selection.stride);
    return copy;
}

static void append_data(char **end, PailChannel *channels, int count, Selection selection)
{
    for (int i = 0; i < count; i++)
        channels[i].data = channels[i].varying && selection.points
                               ? append_selected(end, channels[i].data, selection)
                               : append(end, channels[i].data, data_bytes(&channels[i], 1, selection.stride));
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
    memo->needs_whole_grid = false;
    if (memo->shading != points->worker->shading->first_version) {
        memo->shading = points->worker->shading->first_version;
        memo->whole = NULL;
        pail_shading_memo_forget_lights(memo);
    }
    if (memo->whole == bound->variants[PAIL_ROLE_SURFACE]) {
        pail_prefetch(memo->values, memo->bytes);
        return memo->lit;
    }
    drop_excerpt(memo);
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
    size_t header_bytes = (guint)count * sizeof(PailChannel);
    memo->bytes = header_bytes + data_bytes(recorded, count, stride);
    char *end = g_malloc(memo->bytes);
    memo->values = append(&end, recorded, header_bytes);
    append_data(&end, memo->values, count, (Selection){.stride = stride});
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
                   data_bytes(sample->Ol, 3, stride) + data_bytes(&sample->lit, 1, stride) +
                   data_bytes(&sample->distant, 1, stride);
    for (int i = 0; i < sample->messages.count; i++) {
        int width = pail_sl_width(sample->messages.items[i].type);
        bytes += sizeof(PailMessage) + width * sizeof(PailChannel) +
                 data_bytes(sample->messages.items[i].channels, width, stride);
    }
    return bytes;
}

static PailLightOutput *copy_sample(const PailLightOutput *sample, size_t bytes, Selection selection)
{
    char *end = g_malloc(bytes);
    PailLightOutput *copy = append(&end, sample, sizeof *sample);
    append_data(&end, copy->L, 3, selection);
    append_data(&end, copy->Cl, 3, selection);
    append_data(&end, copy->Ol, 3, selection);
    append_data(&end, &copy->lit, 1, selection);
    append_data(&end, &copy->distant, 1, selection);
    copy->messages.items = append(&end, sample->messages.items, sample->messages.count * sizeof(PailMessage));
    for (int i = 0; i < sample->messages.count; i++) {
        const PailChannel *original = sample->messages.items[i].channels;
        int width = pail_sl_width(sample->messages.items[i].type);
        PailChannel *channels = copy->messages.items[i].channels =
            append(&end, original, width * sizeof(PailChannel));
        append_data(&end, channels, width, selection);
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
    pail_assert(!memo->is_excerpt);
    drop_excerpt(memo);
    KeptSample *kept = slot_of(memo, index);
    if (kept) {
        g_free(kept->sample);
    } else {
        memo->samples = g_renew(KeptSample, memo->samples, memo->sample_count + 1);
        kept = &memo->samples[memo->sample_count++];
    }
    size_t bytes = sample_bytes(sample, points->grid->stride);
    *kept = (KeptSample){index, version_of(points, index),
                         copy_sample(sample, bytes, (Selection){.stride = points->grid->stride}), bytes};
}

/* ---- Excerpts */

static void excerpt_lights(const PailShadingMemo *whole, Selection selection, PailShadingMemo *memo)
{
    memo->samples = g_new(KeptSample, whole->sample_count);
    for (int i = 0; i < whole->sample_count; i++) {
        KeptSample kept = whole->samples[i];
        kept.bytes = sample_bytes(kept.sample, selection.stride);
        kept.sample = copy_sample(kept.sample, kept.bytes, selection);
        memo->samples[memo->sample_count++] = kept;
    }
}

/* The selection is padded with its last point. */
static void make_excerpt(PailShadingMemo *whole, const PailGrid *grid, Selection selection, int count)
{
    const int stride = selection.stride, value_count = whole->value_count;
    size_t header_bytes = (guint)value_count * sizeof(PailChannel);
    size_t bytes = (sizeof(uint16_t) + 3 * sizeof(float)) * stride + header_bytes +
                   data_bytes(whole->values, value_count, stride);
    whole->excerpt_bytes = sizeof(Excerpt) + bytes;
    Excerpt *made = whole->excerpt = g_malloc(whole->excerpt_bytes);
    char *end = (char *)(made + 1);
    made->memo = (PailShadingMemo){.value_count = value_count, .bytes = bytes, .is_excerpt = true};
    made->excerpt = (PailExcerpt){
        .grid = {.primitive = grid->primitive, .key = grid->key, .count = count, .stride = stride},
        .memo = &made->memo,
        .lit = whole->lit};
    made->memo.values = append(&end, whole->values, header_bytes);
    append_data(&end, made->memo.values, value_count, selection);
    made->excerpt.grid.P = (float *)end;
    for (int axis = 0; axis < 3; axis++)
        append_selected(&end, grid->P + axis * grid->stride, selection);
    made->excerpt.points = append(&end, selection.points, sizeof(uint16_t) * stride);
    pail_assert(end == (char *)made + whole->excerpt_bytes);
    excerpt_lights(whole, selection, &made->memo);
}

static void excerpt_if_worthwhile(PailShadingMemo *memo, const PailGrid *grid, const atomic_bool *seen)
{
    uint16_t points[PAIL_GRID_MAX_POINTS];
    int count = 0;
    for (int point = 0; point < grid->count; point++) {
        points[count] = (uint16_t)point;
        count += atomic_load_explicit(&seen[point], memory_order_relaxed);
    }
    memo->is_mostly_seen = 4 * count > 3 * grid->count;
    if (memo->is_mostly_seen || count == 0)
        return;
    for (int i = count; i < pail_wide_pad(count); i++)
        points[i] = points[count - 1];
    make_excerpt(memo, grid, (Selection){pail_wide_pad(count), points}, count);
}

const PailExcerpt *pail_memo_excerpt(PailShadingMemo *memo, const PailShading *shading,
                                     const PailBoundShaders *bound, const PailGrid *grid,
                                     const atomic_bool *seen)
{
    if (memo->shading != shading->first_version || memo->whole != bound->variants[PAIL_ROLE_SURFACE] ||
        !memo->lit->is_pointwise || memo->needs_whole_grid || memo->is_mostly_seen)
        return NULL;
    if (!memo->excerpt)
        excerpt_if_worthwhile(memo, grid, seen);
    if (!memo->excerpt)
        return NULL;
    memo->excerpt->memo.position = 0;
    memo->excerpt->memo.needs_whole_grid = false;
    return &memo->excerpt->excerpt;
}

bool pail_memo_ask_for_whole_grid(PailShadingMemo *memo)
{
    memo->needs_whole_grid = true;
    return !memo->is_excerpt;
}

bool pail_memo_needs_whole_grid(const PailShadingMemo *memo)
{
    return memo->needs_whole_grid;
}
