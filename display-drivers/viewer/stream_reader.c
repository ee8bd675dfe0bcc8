/* Turns messages back into an observer's calls. The codec makes any bytes safe to take apart; this file
 * checks that the values make sense, so that the observer can trust them as it trusts a renderer. All that a
 * value points to lies in its message, and so may be corrected in place. */
#include "stream.h"

#include <math.h>

#include "base/const.h"
#include "base/rect.h"

enum {
    MOST_MESSAGE_BYTES = 1 << 30,
    MOST_PIXELS_ACROSS = 1 << 16,
    MOST_CHANNELS = 256,
    MOST_THREADS = 4096,
    MOST_SAMPLES_ACROSS = 1024,
    MOST_ITEMS = 256, /* in each list of a record; more are dropped */
    MOST_LEVELS = 16,
    MOST_COSTS = 1024,
};
#define MOST_SECONDS 1e9
#define MOST_COUNT 1e18

/* A number that only measures something is brought into range rather than refused. */
static double within(double value, double lowest, double highest)
{
    return isnan(value) ? lowest : CLAMP(value, lowest, highest);
}

static bool lies_within(PailRect rect, PailRect outer)
{
    return outer.x0 <= rect.x0 && rect.x0 < rect.x1 && rect.x1 <= outer.x1 && outer.y0 <= rect.y0 &&
           rect.y0 < rect.y1 && rect.y1 <= outer.y1;
}

static void clamp_area(PailArea *area)
{
    float *edges[] = {&area->x0, &area->y0, &area->x1, &area->y1};
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
        *edges[i] = within(*edges[i], -2 * MOST_PIXELS_ACROSS, 2 * MOST_PIXELS_ACROSS);
}

static void clamp_stages(double stages[PAIL_STAGE_COUNT])
{
    for (int i = 0; i < PAIL_STAGE_COUNT; i++)
        stages[i] = within(stages[i], 0, MOST_SECONDS);
}

/* Returns how many are kept. */
static int clamp_counters(const PailCounter *list, int count)
{
    PailCounter *counters = pail_unconst(list);
    for (int i = 0; i < count; i++)
        counters[i].value = within(counters[i].value, 0, MOST_COUNT);
    return MIN(count, MOST_ITEMS);
}

static void clamp_strip(PailStrip *strip)
{
    clamp_area(&strip->area);
    strip->bytes = MIN(strip->bytes, G_MAXUINT32);
}

/* ---- The start of a frame */

static bool has_its_values(const PailParameter *parameter)
{
    bool has_array =
        parameter->type == PAIL_TYPE_STRING ? parameter->strings != NULL : parameter->floats != NULL;
    return (unsigned)parameter->type <= PAIL_TYPE_INTEGER && (parameter->count == 0 || has_array);
}

static bool check_display(PailDisplay *display, int channel_count)
{
    PailQuantize *quantize = &display->quantize;
    float *numbers[] = {&quantize->zero, &quantize->one, &quantize->min, &quantize->max, &quantize->dither};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = within(*numbers[i], G_MININT32, G_MAXUINT32);
    for (int i = 0; i < display->channel_count; i++)
        if (display->channels[i] < 0 || display->channels[i] >= channel_count)
            return false;
    for (int i = 0; i < display->parameter_count; i++)
        if (!has_its_values(&display->parameters[i]))
            return false;
    return display->channel_count > 0 && display->channel_count <= MOST_CHANNELS;
}

static bool check_frame(PailFrameInfo *frame)
{
    frame->size = sizeof *frame;
    frame->thread_count = CLAMP(frame->thread_count, 1, MOST_THREADS);
    frame->x_samples = CLAMP(frame->x_samples, 1, MOST_SAMPLES_ACROSS);
    frame->y_samples = CLAMP(frame->y_samples, 1, MOST_SAMPLES_ACROSS);
    frame->pixel_aspect = within(frame->pixel_aspect, 0.001, 1000);
    frame->gamma = within(frame->gamma, 0.001, 1000);
    frame->filter_width = within(frame->filter_width, 0, 1024);
    frame->filter_height = within(frame->filter_height, 0, 1024);
    for (int i = 0; i < frame->display_count; i++)
        if (!check_display(pail_unconst(&frame->displays[i]), frame->channel_count))
            return false;
    return frame->width <= MOST_PIXELS_ACROSS && frame->height <= MOST_PIXELS_ACROSS &&
           lies_within(frame->crop, (PailRect){0, 0, frame->width, frame->height}) &&
           frame->channel_count >= 4 && frame->channel_count <= MOST_CHANNELS;
}

static bool read_frame_begin(PailStreamReader *reader, PailMessage *message)
{
    PailFrameInfo *frame = pail_message_unpack(message, &pail_frame_layout);
    if (!frame || !check_frame(frame))
        return false;
    reader->crop = frame->crop;
    reader->channel_count = frame->channel_count;
    reader->wants_frame = reader->observer->frame_begin(reader->user, frame);
    return true;
}

/* ---- Buckets */

static bool read_bucket_begin(PailStreamReader *reader, PailMessage *message)
{
    const PailBucketBegin *bucket = pail_message_unpack(message, &pail_bucket_begin_layout);
    if (!bucket || !lies_within(bucket->rect, reader->crop))
        return false;
    if (reader->observer->bucket_begin)
        reader->observer->bucket_begin(reader->user, bucket->index, bucket->rect, bucket->thread);
    return true;
}

static bool check_record(PailBucketRecord *record, PailRect crop)
{
    record->size = sizeof *record;
    record->thread = CLAMP(record->thread, 0, MOST_THREADS);
    record->start = within(record->start, 0, MOST_SECONDS);
    record->end = within(record->end, record->start, MOST_SECONDS);
    clamp_stages(record->stage_seconds);
    clamp_area(&record->sampled);
    record->counter_count = clamp_counters(record->counters, record->counter_count);
    record->strips_taken_count = MIN(record->strips_taken_count, MOST_ITEMS);
    for (int i = 0; i < record->strips_taken_count; i++)
        clamp_strip(pail_unconst(&record->strips_taken[i]));
    record->culled_count = MIN(record->culled_count, MOST_ITEMS);
    for (int i = 0; i < record->culled_count; i++)
        clamp_area(pail_unconst(&record->culled[i]));
    record->occlusion_level_count = MIN(record->occlusion_level_count, MOST_LEVELS);
    for (int i = 0; i < record->occlusion_level_count; i++) {
        PailOcclusionLevel *level = pail_unconst(&record->occlusion_levels[i]);
        level->node_width = within(level->node_width, 0, MOST_PIXELS_ACROSS);
        level->node_height = within(level->node_height, 0, MOST_PIXELS_ACROSS);
        if (level->columns <= 0 || level->rows <= 0)
            return false;
    }
    return lies_within(record->rect, crop);
}

static bool read_bucket_done(PailStreamReader *reader, PailMessage *message)
{
    size_t record_size = pail_unpack(&pail_record_layout, message->body, message->size);
    PailBucketRecord *record = message->body;
    if (record_size == 0 || !check_record(record, reader->crop) ||
        message->size - record_size != sizeof(float) * pail_rect_area(record->rect) * reader->channel_count)
        return false;
    reader->observer->bucket_done(reader->user, record, (const float *)((char *)message->body + record_size));
    return true;
}

static bool read_strip(PailStreamReader *reader, PailMessage *message)
{
    PailStrip *strip = pail_message_unpack(message, &pail_strip_layout);
    if (!strip)
        return false;
    clamp_strip(strip);
    if (reader->observer->strip_changed)
        reader->observer->strip_changed(reader->user, strip);
    return true;
}

/* ---- The end of a frame */

static bool check_cost(PailFrameCost *cost, PailRect crop)
{
    cost->seconds = within(cost->seconds, 0, MOST_SECONDS);
    cost->counter_count = clamp_counters(cost->counters, cost->counter_count);
    cost->setting_count = clamp_counters(cost->settings, cost->setting_count);
    for (int i = 0; i < cost->patch_count; i++) {
        PailCostPatch *patch = pail_unconst(&cost->patches[i]);
        patch->amount = within(patch->amount, 0, MOST_COUNT);
        if (!lies_within(patch->rect, crop))
            return false;
    }
    return (unsigned)cost->kind < PAIL_COST_KIND_COUNT;
}

static bool check_costs(PailFrameCosts *costs, gint64 tag_count, PailRect crop)
{
    costs->seconds = within(costs->seconds, 0, MOST_SECONDS);
    costs->count = MIN(costs->count, MOST_COSTS);
    for (int i = 0; i < costs->count; i++)
        if (!check_cost(pail_unconst(&costs->items[i]), crop) ||
            (i > 0 && costs->items[i].kind < costs->items[i - 1].kind))
            return false;
    return !costs->tags || (size_t)tag_count == pail_rect_area(crop);
}

static bool read_frame_end(PailStreamReader *reader, PailMessage *message)
{
    PailFrameEnd *end = pail_message_unpack(message, &pail_frame_end_layout);
    if (!end)
        return false;
    PailFrameSummary *summary = &end->summary;
    summary->size = sizeof *summary;
    summary->parse_seconds = within(summary->parse_seconds, 0, MOST_SECONDS);
    summary->render_seconds = within(summary->render_seconds, 0, MOST_SECONDS);
    clamp_stages(summary->stage_seconds);
    summary->counter_count = clamp_counters(summary->counters, summary->counter_count);
    if (summary->costs && !check_costs(pail_unconst(summary->costs), end->pixel_count, reader->crop))
        return false;
    reader->channel_count = 0;
    reader->observer->frame_end(reader->user, summary);
    return true;
}

/* ---- Messages */

bool pail_stream_pass_on(PailStreamReader *reader, PailMessage *message)
{
    bool is_in_frame = reader->channel_count > 0;
    switch (message->kind) {
    case PAIL_MESSAGE_FRAME_BEGIN:
        return !is_in_frame && read_frame_begin(reader, message);
    case PAIL_MESSAGE_BUCKET_BEGIN:
        return is_in_frame && read_bucket_begin(reader, message);
    case PAIL_MESSAGE_BUCKET_DONE:
        return is_in_frame && read_bucket_done(reader, message);
    case PAIL_MESSAGE_STRIP:
        return is_in_frame && read_strip(reader, message);
    case PAIL_MESSAGE_FRAME_END:
        return is_in_frame && read_frame_end(reader, message);
    default:
        return true;
    }
}

static bool fail(GError **error, int code)
{
    g_set_error_literal(error, G_IO_ERROR, code,
                        code == G_IO_ERROR_PARTIAL_INPUT ? "the stream ends early"
                                                         : "the stream is malformed");
    return false;
}

bool pail_message_read(PailMessage *message, GInputStream *input, GCancellable *cancellable, GError **error)
{
    uint32_t header[2];
    size_t length;
    if (!g_input_stream_read_all(input, header, sizeof header, &length, cancellable, error) || length == 0)
        return false;
    if (length < sizeof header)
        return fail(error, G_IO_ERROR_PARTIAL_INPUT);
    if (header[0] < PAIL_MESSAGE_FRAME_BEGIN || header[0] > PAIL_MESSAGE_LAST_RESERVED ||
        header[1] > MOST_MESSAGE_BYTES)
        return fail(error, G_IO_ERROR_INVALID_DATA);

    *message = (PailMessage){header[0], header[1], g_try_malloc(MAX(header[1], 1))};
    if (!message->body)
        return fail(error, G_IO_ERROR_INVALID_DATA);
    return g_input_stream_read_all(input, message->body, message->size, &length, cancellable, error) &&
           (length == message->size || fail(error, G_IO_ERROR_PARTIAL_INPUT));
}

void *pail_message_unpack(PailMessage *message, const PailLayout *layout)
{
    return pail_unpack(layout, message->body, message->size) > 0 ? message->body : NULL;
}

void pail_message_clear(PailMessage *message)
{
    g_free(message->body);
    *message = (PailMessage){0};
}

bool pail_stream_read(PailStreamReader *reader, GInputStream *input, GCancellable *cancellable,
                      GError **error)
{
    g_auto(PailMessage) message = {0};
    GError *fault = NULL;
    if (pail_message_read(&message, input, cancellable, &fault))
        return pail_stream_pass_on(reader, &message) || fail(error, G_IO_ERROR_INVALID_DATA);
    if (fault)
        g_propagate_error(error, fault);
    else if (reader->channel_count > 0)
        fail(error, G_IO_ERROR_PARTIAL_INPUT);
    return false;
}
