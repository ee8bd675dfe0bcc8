/* Turns messages back into an observer's calls. GVariant makes any bytes safe to take apart; this file checks
 * that the values make sense, so that the observer can trust them as it trusts a renderer. */
#include "stream.h"

#include "host/view_spec.h"

#include <math.h>
#include <string.h>

enum {
    MOST_MESSAGE_BYTES = 1 << 28,
    MOST_PIXELS_ACROSS = 1 << 16,
    MOST_CHANNELS = 256,
    MOST_THREADS = 4096,
    MOST_SAMPLES_ACROSS = 1024,
    MOST_ITEMS = 256, /* in each list of a record; more are dropped */
    MOST_LEVELS = 16,
    MOST_COSTS = 1024,
};
#define MOST_PICTURE_BYTES 8e9

/* What a record points to. */
typedef struct {
    PailCounter counters[MOST_ITEMS];
    PailStrip strips[MOST_ITEMS];
    PailArea culled[MOST_ITEMS];
    PailOcclusionLevel levels[MOST_LEVELS];
} Lists;

/* A number that only measures something is brought into range rather than refused. */
static double within(double value, double lowest, double highest)
{
    return isnan(value) ? lowest : CLAMP(value, lowest, highest);
}

static double seconds_within_reason(double seconds)
{
    return within(seconds, 0, 1e9);
}

static int count_items(GVariant *list, int most)
{
    return (int)MIN(g_variant_n_children(list), (size_t)most);
}

/* A child of a serialised value shares its bytes, so the array lasts as long as the message. */
static const void *unpack_array(GVariant *parent, int index, size_t item_size, size_t *count)
{
    g_autoptr(GVariant) array = g_variant_get_child_value(parent, index);
    return g_variant_get_fixed_array(array, count, item_size);
}

static PailRect unpack_rect(GVariant *parent, int index)
{
    PailRect rect;
    g_variant_get_child(parent, index, PAIL_WIRE_RECT, &rect.x0, &rect.y0, &rect.x1, &rect.y1);
    return rect;
}

static bool lies_within(PailRect rect, PailRect outer)
{
    return outer.x0 <= rect.x0 && rect.x0 < rect.x1 && rect.x1 <= outer.x1 && outer.y0 <= rect.y0 &&
           rect.y0 < rect.y1 && rect.y1 <= outer.y1;
}

static PailArea unpack_area(GVariant *parent, int index)
{
    double edges[4];
    g_variant_get_child(parent, index, PAIL_WIRE_AREA, &edges[0], &edges[1], &edges[2], &edges[3]);
    for (int i = 0; i < 4; i++)
        edges[i] = within(edges[i], -2 * MOST_PIXELS_ACROSS, 2 * MOST_PIXELS_ACROSS);
    return (PailArea){edges[0], edges[1], edges[2], edges[3]};
}

static void unpack_stages(GVariant *parent, int index, double *stages)
{
    size_t count;
    const double *seconds = unpack_array(parent, index, sizeof *seconds, &count);
    for (size_t i = 0; i < count && i < PAIL_STAGE_COUNT; i++)
        stages[i] = seconds_within_reason(seconds[i]);
}

static int unpack_counters(GVariant *parent, int index, PailCounter *counters)
{
    g_autoptr(GVariant) list = g_variant_get_child_value(parent, index);
    int count = count_items(list, MOST_ITEMS);
    for (int i = 0; i < count; i++) {
        g_variant_get_child(list, i, "(&sd)", &counters[i].name, &counters[i].value);
        counters[i].value = within(counters[i].value, 0, 1e18);
    }
    return count;
}

static PailStrip unpack_strip(GVariant *value)
{
    PailStrip strip = {.area = unpack_area(value, 2)};
    guint64 bytes;
    g_variant_get(value, "(ii*it)", &strip.id, &strip.bucket, NULL, &strip.readers, &bytes);
    strip.bytes = MIN(bytes, G_MAXUINT32);
    return strip;
}

static bool unpack_level(GVariant *value, PailOcclusionLevel *level)
{
    double width, height;
    size_t count;
    g_variant_get(value, "(iiddi*)", &level->columns, &level->rows, &width, &height, &level->queries, NULL);
    level->node_width = within(width, 0, MOST_PIXELS_ACROSS);
    level->node_height = within(height, 0, MOST_PIXELS_ACROSS);
    level->depths = unpack_array(value, 5, sizeof(float), &count);
    return level->columns > 0 && level->rows > 0 && (size_t)level->columns * level->rows == count;
}

static bool unpack_lists(GVariant *body, PailBucketRecord *record, Lists *lists)
{
    record->counters = lists->counters;
    record->counter_count = unpack_counters(body, 4, lists->counters);

    g_autoptr(GVariant) strips = g_variant_get_child_value(body, 5);
    record->strips_taken = lists->strips;
    record->strips_taken_count = count_items(strips, MOST_ITEMS);
    for (int i = 0; i < record->strips_taken_count; i++) {
        g_autoptr(GVariant) strip = g_variant_get_child_value(strips, i);
        lists->strips[i] = unpack_strip(strip);
    }

    g_autoptr(GVariant) culled = g_variant_get_child_value(body, 7);
    record->culled = lists->culled;
    record->culled_count = count_items(culled, MOST_ITEMS);
    for (int i = 0; i < record->culled_count; i++)
        lists->culled[i] = unpack_area(culled, i);

    g_autoptr(GVariant) levels = g_variant_get_child_value(body, 6);
    record->occlusion_levels = lists->levels;
    record->occlusion_level_count = count_items(levels, MOST_LEVELS);
    for (int i = 0; i < record->occlusion_level_count; i++) {
        g_autoptr(GVariant) level = g_variant_get_child_value(levels, i);
        if (!unpack_level(level, &lists->levels[i]))
            return false;
    }
    return true;
}

static bool unpack_display(GVariant *body, PailDisplay *display, PailViewSpec *view, int channel_count)
{
    g_autoptr(GVariant) value = g_variant_get_child_value(body, 6);
    double numbers[5], exposure, gamma;
    size_t count;
    g_variant_get(value, "(&s*(ddddd)(&s&s&sdd))", &display->name, NULL, &numbers[0], &numbers[1],
                  &numbers[2], &numbers[3], &numbers[4], &view->view, &view->display, &view->look, &exposure,
                  &gamma);
    view->exposure = within(exposure, -32, 32);
    view->gamma = within(gamma, 0.01, 100);
    for (int i = 0; i < 5; i++)
        numbers[i] = within(numbers[i], G_MININT32, G_MAXUINT32);
    display->quantize = (PailQuantize){numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
    display->channels = unpack_array(value, 1, sizeof(int), &count);
    display->channel_count = (int)count;
    for (size_t i = 0; i < count; i++)
        if (display->channels[i] < 0 || display->channels[i] >= channel_count)
            return false;
    return count <= MOST_CHANNELS;
}

static bool has_sensible_size(const PailFrameInfo *frame)
{
    PailRect crop = frame->crop;
    return frame->width <= MOST_PIXELS_ACROSS && frame->height <= MOST_PIXELS_ACROSS &&
           lies_within(crop, (PailRect){0, 0, frame->width, frame->height}) && frame->channel_count >= 4 &&
           frame->channel_count <= MOST_CHANNELS &&
           (double)(crop.x1 - crop.x0) * (crop.y1 - crop.y0) * frame->channel_count * sizeof(float) <=
               MOST_PICTURE_BYTES;
}

static bool read_frame_begin(PailStreamReader *reader, GVariant *body)
{
    PailViewSpec view = {0};
    PailParameter parameters[PAIL_VIEW_PARAMETER_COUNT];
    PailDisplay display = {
        .type = "framebuffer", .parameters = parameters, .parameter_count = PAIL_VIEW_PARAMETER_COUNT};
    PailFrameInfo frame = {.size = sizeof frame, .crop = unpack_rect(body, 1), .displays = &display};
    double aspect, gamma, filter_width, filter_height;
    gboolean depth_only;
    g_autofree const char **names = NULL;
    g_variant_get(body, "((iii)*(iiii)(dddd)b^a&s*)", &frame.number, &frame.width, &frame.height, NULL,
                  &frame.bucket_count, &frame.thread_count, &frame.x_samples, &frame.y_samples, &aspect,
                  &gamma, &filter_width, &filter_height, &depth_only, &names, NULL);
    frame.thread_count = CLAMP(frame.thread_count, 1, MOST_THREADS);
    frame.x_samples = CLAMP(frame.x_samples, 1, MOST_SAMPLES_ACROSS);
    frame.y_samples = CLAMP(frame.y_samples, 1, MOST_SAMPLES_ACROSS);
    frame.pixel_aspect = within(aspect, 0.01, 100);
    frame.gamma = within(gamma, 0.01, 100);
    frame.filter_width = within(filter_width, 0, 1024);
    frame.filter_height = within(filter_height, 0, 1024);
    frame.depth_only = depth_only;
    frame.channel_names = names;
    while (names[frame.channel_count])
        frame.channel_count++;
    if (reader->channel_count > 0 || !has_sensible_size(&frame) ||
        !unpack_display(body, &display, &view, frame.channel_count))
        return false;

    pail_view_spec_to_parameters(&view, parameters);
    frame.display_count = display.channel_count > 0;
    reader->crop = frame.crop;
    reader->channel_count = frame.channel_count;
    reader->observer->frame_begin(reader->user, &frame);
    return true;
}

static bool read_bucket_begin(PailStreamReader *reader, GVariant *body)
{
    int index, thread;
    g_variant_get(body, "(ii*)", &index, &thread, NULL);
    PailRect rect = unpack_rect(body, 2);
    if (!lies_within(rect, reader->crop))
        return false;
    reader->observer->bucket_begin(reader->user, index, rect, thread);
    return true;
}

static bool read_bucket_done(PailStreamReader *reader, GVariant *body)
{
    PailRect rect = unpack_rect(body, 1);
    PailBucketRecord record = {.size = sizeof record, .rect = rect, .sampled = unpack_area(body, 2)};
    gboolean rough;
    g_variant_get_child(body, 0, "(iiddb)", &record.index, &record.thread, &record.start, &record.end,
                        &rough);
    record.rough = rough;
    record.thread = CLAMP(record.thread, 0, MOST_THREADS);
    record.start = seconds_within_reason(record.start);
    record.end = MAX(record.start, seconds_within_reason(record.end));
    unpack_stages(body, 3, record.stage_seconds);

    Lists lists;
    size_t count;
    const float *pixels = unpack_array(body, 8, sizeof *pixels, &count);
    if (!lies_within(rect, reader->crop) || !unpack_lists(body, &record, &lists) ||
        count != (size_t)(rect.x1 - rect.x0) * (rect.y1 - rect.y0) * reader->channel_count)
        return false;
    reader->observer->bucket_done(reader->user, &record, pixels);
    return true;
}

static bool read_strip(PailStreamReader *reader, GVariant *body)
{
    PailStrip strip = unpack_strip(body);
    reader->observer->strip_changed(reader->user, &strip);
    return true;
}

static void *keep(GPtrArray *memory, void *block)
{
    g_ptr_array_add(memory, block);
    return block;
}

static const PailCounter *keep_counters(GVariant *parent, int index, int *count, GPtrArray *memory)
{
    PailCounter counters[MOST_ITEMS];
    *count = unpack_counters(parent, index, counters);
    return keep(memory, g_memdup2(counters, *count * sizeof *counters));
}

static bool unpack_cost(GVariant *value, PailRect crop, PailFrameCost *cost, GPtrArray *memory)
{
    int kind;
    size_t tag_count;
    g_variant_get(value, "(i&sm&sd****)", &kind, &cost->name, &cost->shader, &cost->seconds, NULL, NULL, NULL,
                  NULL);
    if (kind < 0 || kind >= PAIL_COST_KIND_COUNT)
        return false;
    cost->kind = kind;
    cost->seconds = seconds_within_reason(cost->seconds);
    cost->counters = keep_counters(value, 4, &cost->counter_count, memory);
    cost->settings = keep_counters(value, 5, &cost->setting_count, memory);
    cost->tags = unpack_array(value, 6, sizeof *cost->tags, &tag_count);
    cost->tag_count = (int)tag_count;

    g_autoptr(GVariant) list = g_variant_get_child_value(value, 7);
    cost->patch_count = count_items(list, G_MAXINT);
    PailCostPatch *patches = keep(memory, g_new(PailCostPatch, cost->patch_count));
    cost->patches = patches;
    for (int i = 0; i < cost->patch_count; i++) {
        g_autoptr(GVariant) patch = g_variant_get_child_value(list, i);
        double amount;
        g_variant_get_child(patch, 1, "d", &amount);
        patches[i] = (PailCostPatch){unpack_rect(patch, 0), (float)within(amount, 0, 1e18)};
        if (!lies_within(patches[i].rect, crop))
            return false;
    }
    return true;
}

static bool unpack_costs(GVariant *body, PailRect crop, PailFrameCosts *costs, GPtrArray *memory)
{
    g_autoptr(GVariant) value = g_variant_get_child_value(body, 3);
    g_autoptr(GVariant) list = g_variant_get_child_value(value, 2);
    size_t tag_count;
    g_variant_get_child(value, 0, "d", &costs->seconds);
    costs->seconds = seconds_within_reason(costs->seconds);
    costs->tags = unpack_array(value, 1, sizeof *costs->tags, &tag_count);
    costs->count = count_items(list, MOST_COSTS);
    PailFrameCost *items = keep(memory, g_new0(PailFrameCost, costs->count));
    costs->items = items;
    for (int i = 0; i < costs->count; i++) {
        g_autoptr(GVariant) item = g_variant_get_child_value(list, i);
        if (!unpack_cost(item, crop, &items[i], memory) || (i > 0 && items[i].kind < items[i - 1].kind))
            return false;
    }
    return tag_count == 0 || tag_count == (size_t)(crop.x1 - crop.x0) * (crop.y1 - crop.y0);
}

static bool read_frame_end(PailStreamReader *reader, GVariant *body)
{
    PailCounter counters[MOST_ITEMS];
    PailFrameSummary summary = {.size = sizeof summary, .counters = counters};
    gboolean cancelled;
    g_variant_get_child(body, 0, "(bdd)", &cancelled, &summary.parse_seconds, &summary.render_seconds);
    summary.cancelled = cancelled;
    summary.parse_seconds = seconds_within_reason(summary.parse_seconds);
    summary.render_seconds = seconds_within_reason(summary.render_seconds);
    unpack_stages(body, 1, summary.stage_seconds);
    summary.counter_count = unpack_counters(body, 2, counters);
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    PailFrameCosts costs;
    if (!unpack_costs(body, reader->crop, &costs, memory))
        return false;
    summary.costs = costs.count > 0 ? &costs : NULL;
    reader->channel_count = 0;
    reader->observer->frame_end(reader->user, &summary);
    return true;
}

static bool pass_on(PailStreamReader *reader, uint32_t kind, GBytes *bytes)
{
    static const struct {
        const char *type;
        bool (*read)(PailStreamReader *reader, GVariant *body);
    } kinds[] = {
        {PAIL_WIRE_FRAME, read_frame_begin},  {"(ii" PAIL_WIRE_RECT ")", read_bucket_begin},
        {PAIL_WIRE_BUCKET, read_bucket_done}, {PAIL_WIRE_STRIP, read_strip},
        {PAIL_WIRE_SUMMARY, read_frame_end},
    };
    uint32_t index = kind - PAIL_MESSAGE_FRAME_BEGIN;
    if (index >= G_N_ELEMENTS(kinds))
        return true;
    if (kind != PAIL_MESSAGE_FRAME_BEGIN && reader->channel_count == 0)
        return false;
    g_autoptr(GVariant) body =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(kinds[index].type), bytes, FALSE));
    return g_variant_is_normal_form(body) && kinds[index].read(reader, body);
}

static bool fail(GError **error, int code)
{
    g_set_error_literal(error, G_IO_ERROR, code,
                        code == G_IO_ERROR_PARTIAL_INPUT ? "the stream ends early"
                                                         : "the stream is malformed");
    return false;
}

bool pail_stream_read(PailStreamReader *reader, GInputStream *input, GCancellable *cancellable,
                      GError **error)
{
    uint32_t header[2];
    size_t length;
    if (!g_input_stream_read_all(input, header, sizeof header, &length, cancellable, error))
        return false;
    if (length == 0 && reader->channel_count == 0)
        return false;
    if (length < sizeof header)
        return fail(error, G_IO_ERROR_PARTIAL_INPUT);
    if (header[0] < PAIL_MESSAGE_FRAME_BEGIN || header[0] > PAIL_MESSAGE_LAST_RESERVED ||
        header[1] > MOST_MESSAGE_BYTES)
        return fail(error, G_IO_ERROR_INVALID_DATA);

    g_autofree void *data = g_try_malloc(MAX(header[1], 1));
    if (!data)
        return fail(error, G_IO_ERROR_INVALID_DATA);
    if (!g_input_stream_read_all(input, data, header[1], &length, cancellable, error))
        return false;
    if (length < header[1])
        return fail(error, G_IO_ERROR_PARTIAL_INPUT);
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&data), length);
    return pass_on(reader, header[0], bytes) || fail(error, G_IO_ERROR_INVALID_DATA);
}
