/* The target for the viewer's stream, which it reads from memory. */
#include "targets.h"
#include "viewer/stream.h"

/* A frame of one bucket, with one of everything that a message can list. */
static void write_frame(PailStreamWriter *writer)
{
    const PailObserver *observer = &pail_stream_writer_observer;
    const PailRect rect = {1, 1, 3, 2};
    const PailArea area = {0, 0, 4, 3};
    const PailCounter counter = {"rays.count", 7};
    const PailStrip strip = {.id = 1, .area = area, .readers = 1, .bytes = 64};
    const PailDisplay display = {.name = "a.tif", .channels = (int[]){0, 1, 2}, .channel_count = 3};
    observer->frame_begin(writer, &(PailFrameInfo){.width = 4,
                                                   .height = 3,
                                                   .pixel_aspect = 1,
                                                   .crop = rect,
                                                   .bucket_count = 1,
                                                   .thread_count = 1,
                                                   .channel_names = (const char *[]){"r", "g", "b", "a"},
                                                   .channel_count = 4,
                                                   .displays = &display,
                                                   .display_count = 1,
                                                   .gamma = 1,
                                                   .x_samples = 1,
                                                   .y_samples = 1,
                                                   .filter_width = 2,
                                                   .filter_height = 2});
    observer->bucket_begin(writer, 0, rect, 0);
    observer->strip_changed(writer, &strip);
    const PailOcclusionLevel level = {2, 1, 8, 8, (float[]){1, 2}, 3};
    const PailBucketRecord record = {.rect = rect,
                                     .end = 1,
                                     .counters = &counter,
                                     .counter_count = 1,
                                     .sampled = area,
                                     .strips_taken = &strip,
                                     .strips_taken_count = 1,
                                     .occlusion_levels = &level,
                                     .occlusion_level_count = 1,
                                     .culled = &area,
                                     .culled_count = 1};
    observer->bucket_done(writer, &record, (float[8]){1, 0.5f});
    const uint32_t tags[] = {1, 0};
    const PailFrameCost cost = {
        PAIL_COST_OBJECT,          "ball", "matte", 1, &counter, 1, &counter, 1, tags, 1,
        &(PailCostPatch){rect, 1}, 1};
    observer->frame_end(writer, &(PailFrameSummary){.counters = &counter,
                                                    .counter_count = 1,
                                                    .costs = &(PailFrameCosts){&cost, 1, 1, tags}});
}

void fuzz_stream_add_seeds(G_GNUC_UNUSED FuzzBench *bench, GPtrArray *seeds)
{
    g_autoptr(GOutputStream) output = g_memory_output_stream_new_resizable();
    write_frame(&(PailStreamWriter){.output = output});
    g_output_stream_close(output, NULL, NULL);
    g_ptr_array_add(seeds, g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(output)));
}

/* What is decoded is encoded again, which reads every array that the reader hands on to its end. */
bool fuzz_stream_run(G_GNUC_UNUSED FuzzBench *bench, GBytes *input)
{
    g_autoptr(GInputStream) source = g_memory_input_stream_new_from_bytes(input);
    g_autoptr(GOutputStream) output = g_memory_output_stream_new_resizable();
    PailStreamWriter writer = {.output = output};
    PailStreamReader reader = {.observer = &pail_stream_writer_observer, .user = &writer};
    g_autoptr(GError) error = NULL;
    while (pail_stream_read(&reader, source, NULL, &error))
        g_assert_false(writer.failed);
    g_assert_true(error || reader.channel_count == 0);
    return !error;
}
