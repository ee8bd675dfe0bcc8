/* Turns an observer's calls into messages. */
#include "stream.h"

#include "base/rect.h"

/* The tags of a larger picture would not fit a message. */
enum { MOST_TAGS = 1 << 27 };

/* `pixels` go from where they are, without a copy. */
static void send_with_pixels(PailStreamWriter *writer, uint32_t kind, const PailLayout *layout,
                             const void *value, GOutputVector pixels)
{
    if (writer->failed)
        return;
    g_autoptr(GByteArray) body = pail_pack(layout, value, PAIL_PACK_BYTES);
    uint32_t header[] = {kind, MIN(body->len + pixels.size, G_MAXUINT32)};
    GOutputVector parts[] = {{header, sizeof header}, {body->data, body->len}, pixels};
    writer->failed =
        !g_output_stream_writev_all(writer->output, parts, pixels.size ? 3 : 2, NULL, NULL, NULL);
}

void pail_stream_send(PailStreamWriter *writer, uint32_t kind, const PailLayout *layout, const void *value)
{
    send_with_pixels(writer, kind, layout, value, (GOutputVector){0});
}

static bool write_frame_begin(void *user, const PailFrameInfo *frame)
{
    PailStreamWriter *writer = user;
    writer->channel_count = frame->channel_count;
    writer->pixel_count = (gint64)pail_rect_area(frame->crop);
    pail_stream_send(writer, PAIL_MESSAGE_FRAME_BEGIN, &pail_frame_layout, frame);
    return true;
}

static void write_bucket_begin(void *user, int index, PailRect rect, int thread)
{
    pail_stream_send(user, PAIL_MESSAGE_BUCKET_BEGIN, &pail_bucket_begin_layout,
                     &(PailBucketBegin){index, thread, rect});
}

static void write_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    PailStreamWriter *writer = user;
    size_t size = sizeof *pixels * pail_rect_area(record->rect) * writer->channel_count;
    send_with_pixels(writer, PAIL_MESSAGE_BUCKET_DONE, &pail_record_layout, record,
                     (GOutputVector){pixels, size});
}

static void write_strip(void *user, const PailStrip *strip)
{
    pail_stream_send(user, PAIL_MESSAGE_STRIP, &pail_strip_layout, strip);
}

static void write_frame_end(void *user, const PailFrameSummary *summary)
{
    PailStreamWriter *writer = user;
    PailFrameEnd end = {*summary, writer->pixel_count <= MOST_TAGS ? writer->pixel_count : 0};
    pail_stream_send(writer, PAIL_MESSAGE_FRAME_END, &pail_frame_end_layout, &end);
}

const PailObserver pail_stream_writer_observer = {
    .size = sizeof(PailObserver),
    .frame_begin = write_frame_begin,
    .bucket_begin = write_bucket_begin,
    .bucket_done = write_bucket_done,
    .strip_changed = write_strip,
    .frame_end = write_frame_end,
};
