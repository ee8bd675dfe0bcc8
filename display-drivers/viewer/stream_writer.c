/* Turns an observer's calls into messages. */
#include "stream.h"

#include "host/view_spec.h"

static void send_message(PailStreamWriter *writer, PailMessageKind kind, GVariant *floating)
{
    g_autoptr(GVariant) body = g_variant_ref_sink(floating);
    if (writer->failed)
        return;
    uint32_t header[] = {kind, g_variant_get_size(body)};
    GOutputVector parts[] = {{header, sizeof header}, {g_variant_get_data(body), header[1]}};
    writer->failed =
        !g_output_stream_writev_all(writer->output, parts, G_N_ELEMENTS(parts), NULL, NULL, NULL);
}

static GVariant *pack_text(const char *text)
{
    return g_variant_new_take_string(g_utf8_make_valid(text ? text : "", -1));
}

static GVariant *pack_floats(const float *floats, size_t count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, floats, count, sizeof *floats);
}

static GVariant *pack_rect(PailRect rect)
{
    return g_variant_new(PAIL_WIRE_RECT, rect.x0, rect.y0, rect.x1, rect.y1);
}

static GVariant *pack_area(PailArea area)
{
    return g_variant_new(PAIL_WIRE_AREA, area.x0, area.y0, area.x1, area.y1);
}

static GVariant *pack_stages(const double *seconds)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, seconds, PAIL_STAGE_COUNT, sizeof *seconds);
}

static GVariant *pack_strip(const PailStrip *strip)
{
    return g_variant_new("(ii@*it)", strip->id, strip->bucket, pack_area(strip->area), strip->readers,
                         (guint64)strip->bytes);
}

static GVariant *pack_counters(const PailCounter *counters, int count)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sd)"));
    for (int i = 0; i < count; i++)
        g_variant_builder_add(&list, "(@sd)", pack_text(counters[i].name), counters[i].value);
    return g_variant_builder_end(&list);
}

static GVariant *pack_main_display(const PailFrameInfo *frame)
{
    PailDisplay display = frame->display_count > 0 ? frame->displays[0] : (PailDisplay){.name = ""};
    PailQuantize quantize = display.quantize;
    PailViewSpec view = pail_view_spec_of_display(&display);
    return g_variant_new(
        "(@s@ai(ddddd)(@s@s@sdd))", pack_text(display.name),
        g_variant_new_fixed_array(G_VARIANT_TYPE_INT32, display.channels, display.channel_count, sizeof(int)),
        quantize.zero, quantize.one, quantize.min, quantize.max, quantize.dither, pack_text(view.view),
        pack_text(view.display), pack_text(view.look), view.exposure, view.gamma);
}

static bool write_frame_begin(void *user, const PailFrameInfo *frame)
{
    PailStreamWriter *writer = user;
    writer->channel_count = frame->channel_count;
    writer->pixel_count = (size_t)(frame->crop.x1 - frame->crop.x0) * (frame->crop.y1 - frame->crop.y0);
    GVariantBuilder names = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("as"));
    for (int i = 0; i < frame->channel_count; i++)
        g_variant_builder_add_value(&names, pack_text(frame->channel_names[i]));

    send_message(writer, PAIL_MESSAGE_FRAME_BEGIN,
                 g_variant_new("((iii)@*(iiii)(dddd)bas@*)", frame->number, frame->width, frame->height,
                               pack_rect(frame->crop), frame->bucket_count, frame->thread_count,
                               frame->x_samples, frame->y_samples, frame->pixel_aspect, frame->gamma,
                               frame->filter_width, frame->filter_height, frame->depth_only, &names,
                               pack_main_display(frame)));
    return true;
}

static void write_bucket_begin(void *user, int index, PailRect rect, int thread)
{
    send_message(user, PAIL_MESSAGE_BUCKET_BEGIN, g_variant_new("(ii@*)", index, thread, pack_rect(rect)));
}

static void write_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    PailStreamWriter *writer = user;
    if (writer->failed)
        return;
    GVariantBuilder strips = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" PAIL_WIRE_STRIP));
    for (int i = 0; i < record->strips_taken_count; i++)
        g_variant_builder_add_value(&strips, pack_strip(&record->strips_taken[i]));

    GVariantBuilder levels = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" PAIL_WIRE_LEVEL));
    for (int i = 0; i < record->occlusion_level_count; i++) {
        const PailOcclusionLevel *level = &record->occlusion_levels[i];
        g_variant_builder_add(&levels, "(iiddi@au)", level->columns, level->rows, level->node_width,
                              level->node_height, level->queries,
                              pack_floats(level->depths, (size_t)level->columns * level->rows));
    }

    GVariantBuilder culled = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" PAIL_WIRE_AREA));
    for (int i = 0; i < record->culled_count; i++)
        g_variant_builder_add_value(&culled, pack_area(record->culled[i]));

    PailRect rect = record->rect;
    size_t count = (size_t)(rect.x1 - rect.x0) * (rect.y1 - rect.y0) * writer->channel_count;
    send_message(writer, PAIL_MESSAGE_BUCKET_DONE,
                 g_variant_new("((iiddb)@*@*@*@*@*@*@*@*)", record->index, record->thread, record->start,
                               record->end, record->rough, pack_rect(rect), pack_area(record->sampled),
                               pack_stages(record->stage_seconds),
                               pack_counters(record->counters, record->counter_count),
                               g_variant_builder_end(&strips), g_variant_builder_end(&levels),
                               g_variant_builder_end(&culled), pack_floats(pixels, count)));
}

static void write_strip(void *user, const PailStrip *strip)
{
    send_message(user, PAIL_MESSAGE_STRIP, pack_strip(strip));
}

static GVariant *pack_tags(const uint32_t *tags, size_t count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, tags, count, sizeof *tags);
}

static GVariant *pack_cost(const PailFrameCost *cost)
{
    GVariantBuilder patches = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" PAIL_WIRE_PATCH));
    for (int i = 0; i < cost->patch_count; i++)
        g_variant_builder_add(&patches, "(@*d)", pack_rect(cost->patches[i].rect), cost->patches[i].amount);
    return g_variant_new("(i@sm@sd@*@*@*@*)", cost->kind, pack_text(cost->name),
                         cost->shader ? pack_text(cost->shader) : NULL, cost->seconds,
                         pack_counters(cost->counters, cost->counter_count),
                         pack_counters(cost->settings, cost->setting_count),
                         pack_tags(cost->tags, cost->tag_count), g_variant_builder_end(&patches));
}

/* `costs` may be NULL. The tags of a vast picture would not fit a message. */
static GVariant *pack_costs(const PailFrameCosts *costs, size_t pixel_count)
{
    enum { MOST_TAGS = 1 << 25 };
    const PailFrameCosts none = {0};
    costs = costs ? costs : &none;
    GVariantBuilder items = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" PAIL_WIRE_COST));
    for (int i = 0; i < costs->count; i++)
        g_variant_builder_add_value(&items, pack_cost(&costs->items[i]));
    return g_variant_new("(d@*@*)", costs->seconds,
                         pack_tags(costs->tags, costs->tags && pixel_count <= MOST_TAGS ? pixel_count : 0),
                         g_variant_builder_end(&items));
}

static void write_frame_end(void *user, const PailFrameSummary *summary)
{
    const PailStreamWriter *writer = user;
    send_message(user, PAIL_MESSAGE_FRAME_END,
                 g_variant_new("((bdd)@*@*@*)", summary->cancelled, summary->parse_seconds,
                               summary->render_seconds, pack_stages(summary->stage_seconds),
                               pack_counters(summary->counters, summary->counter_count),
                               pack_costs(summary->costs, writer->pixel_count)));
}

const PailObserver pail_stream_writer_observer = {
    .size = sizeof(PailObserver),
    .frame_begin = write_frame_begin,
    .bucket_begin = write_bucket_begin,
    .bucket_done = write_bucket_done,
    .strip_changed = write_strip,
    .frame_end = write_frame_end,
};
