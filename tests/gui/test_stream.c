/* Pictures from other programs, on a socket in the test's own folder. */
#include <glib/gstdio.h>

#include "model/event_source.h"
#include "paint/overlay.h"
#include "support.h"
#include "viewer/stream.h"

static PailDocument *new_document(void)
{
    g_autoptr(PailViewerSettings) settings = pail_settings_new("none.ini");
    return pail_document_new(settings);
}

static GBytes *good_stream(void)
{
    g_autoptr(GOutputStream) output = g_memory_output_stream_new_resizable();
    pail_test_send_picture(&pail_stream_writer_observer, &(PailStreamWriter){.output = output}, 0.5f);
    g_output_stream_close(output, NULL, NULL);
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(output));
}

/* True if the stream ended cleanly. */
static bool receive(PailDocument *document, const void *data, size_t size)
{
    g_autoptr(GInputStream) input = g_memory_input_stream_new_from_data(data, (gssize)size, NULL);
    g_autoptr(GError) error = NULL;
    PailEventSource source = {.queue = pail_document_event_queue(document)};
    PailStreamReader reader = {.observer = &pail_event_source_observer, .user = &source};
    while (pail_stream_read(&reader, input, NULL, &error))
        continue;
    pail_event_source_finish(&source);
    return !error;
}

static void paint_every_overlay(const PailViewPicture *picture)
{
    g_autofree PailPainter *painter = g_new0(PailPainter, 1);
    for (int kind = 0; kind < PAIL_OVERLAY_COUNT; kind++) {
        PailViewOptions options = {.gamma = 1, .overlay = kind, .occlusion_level = 1, .show_culled = TRUE};
        g_autoptr(GArray) facts = pail_facts_new();
        pail_overlay_add_facts(facts, picture, &options);
        pail_painter_prepare(painter, &options, picture, NULL);
        cairo_surface_t *surface = pail_painter_paint(painter, 1, (PailRect){0, 0, 32, 16});
        g_assert_cmpint(cairo_surface_status(surface), ==, CAIRO_STATUS_SUCCESS);
        cairo_surface_destroy(surface);
    }
}

static void test_round_trip(void)
{
    g_autoptr(PailDocument) document = new_document();
    g_autoptr(GBytes) bytes = good_stream();
    g_autoptr(PailViewPicture) expected = pail_test_picture(0.5f);
    g_assert_true(receive(document, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
    pail_test_wait_until(pail_event_queue_backlog(pail_document_event_queue(document)) == 0);

    const PailViewPicture *picture = pail_document_picture(document);
    const PailBucketRecord *record = pail_picture_bucket_at(picture, 20, 0);
    g_assert_cmpmem(picture->pixels, sizeof(float[32 * 16 * 5]), expected->pixels,
                    sizeof(float[32 * 16 * 5]));
    g_assert_cmpstr(picture->title, ==, "made-up");
    g_assert_cmpint(picture->state, ==, PAIL_PICTURE_COMPLETE);
    g_assert_cmpfloat(record->end, ==, 0.004);
    g_assert_cmpfloat(record->occlusion_levels[1].depths[1], ==, 4);
    g_assert_cmpfloat(record->strips_taken[0].area.x1, ==, 17);
    g_assert_cmpfloat(pail_record_counter(record, "rays.box_tests"), ==, 1);
    g_assert_cmpuint(picture->peak_strip_bytes, ==, 4096);
}

static void test_every_prefix_is_an_error(void)
{
    g_autoptr(GBytes) bytes = good_stream();
    for (size_t size = 1; size < g_bytes_get_size(bytes);) {
        g_autoptr(PailDocument) document = new_document();
        for (int i = 0; i < 256 && size < g_bytes_get_size(bytes); i++, size++)
            g_assert_false(receive(document, g_bytes_get_data(bytes, NULL), size));
    }
}

static void test_damaged_streams_do_no_harm(void)
{
    g_autoptr(GBytes) bytes = good_stream();
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    int size = (int)g_bytes_get_size(bytes), refused = 0;
    for (int round = 0; round < 12; round++) {
        g_autoptr(PailDocument) document = new_document();
        for (int i = 0; i < 40; i++) {
            /* The first 600 bytes hold every kind of field but pixels. */
            g_autofree guint8 *damaged = g_memdup2(g_bytes_get_data(bytes, NULL), size);
            damaged[g_rand_int_range(random, 0, i % 4 ? 600 : size)] = (guint8)g_rand_int(random);
            refused += !receive(document, damaged, size);
        }
        pail_test_wait_until(pail_event_queue_backlog(pail_document_event_queue(document)) == 0);
        for (guint i = 0; i < pail_document_history(document)->pictures->len; i++)
            paint_every_overlay(pail_document_history(document)->pictures->pdata[i]);
    }
    g_assert_cmpint(refused, >, 50);
}

static void test_pail_view_option(void)
{
    g_autoptr(PailDocument) document = new_document();
    g_autoptr(PailDocument) second = new_document();
    g_autoptr(GError) error = NULL;
    g_assert_true(pail_document_listen(document, NULL));
    g_assert_false(pail_document_listen(second, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE);

    GStatBuf status;
    g_autofree char *path = pail_stream_socket_path();
    g_assert_cmpint(g_stat(path, &status), ==, 0);
    g_assert_cmpint(status.st_mode & 0077, ==, 0);

    pail_test_write_scene("sent.rib", "", "0 0.5 0", "");
    g_assert_cmpint(pail_test_run_pail("--view --view-transform soft --view-exposure 2 sent.rib"), ==, 0);
    pail_test_wait_until(pail_document_picture(document) &&
                         pail_document_picture(document)->state == PAIL_PICTURE_COMPLETE);
    const PailViewPicture *picture = pail_document_picture(document);
    g_assert_cmpfloat_with_epsilon(pail_picture_pixel(picture, 48, 32)[1], 0.5, 1e-5);
    PailViewSpec view = pail_view_spec_of_display(picture->frame->displays);
    g_assert_cmpstr(view.view, ==, "soft");
    g_assert_cmpfloat(view.exposure, ==, 2);
    g_assert_cmpuint(picture->records->len, ==, 24);
    g_assert_true(pail_overlay_is_offered(PAIL_OVERLAY_OCCLUSION, picture));
    g_assert_true(pail_overlay_is_offered(PAIL_OVERLAY_OVERLAP, picture));
}

static void close_at_first_picture(PailDocument *document)
{
    pail_document_stop_listening(document);
}

static void test_closed_viewer_does_not_fail_the_render(void)
{
    g_autoptr(PailDocument) document = new_document();
    g_assert_true(pail_document_listen(document, NULL));
    g_signal_connect(document, "changed", G_CALLBACK(close_at_first_picture), NULL);
    pail_test_write_scene("large.rib", "Format 1200 900 1", "1 1 1", "");
    g_assert_cmpint(pail_test_run_pail("--view --output viewed.tif large.rib"), ==, 0);
    g_assert_cmpuint(pail_document_history(document)->pictures->len, ==, 1);
    g_assert_cmpint(pail_test_run_pail("--output alone.tif large.rib"), ==, 0);
    pail_test_assert_same_file("viewed.tif", "alone.tif");
}

static void test_framebuffer_without_viewer_is_a_tiff(void)
{
    pail_test_write_scene("framebuffer.rib", "Display \"shown\" \"framebuffer\" \"rgb\"", "1 1 1", "");
    g_assert_cmpint(pail_test_run_pail("framebuffer.rib"), ==, 0);
    g_assert_true(g_file_test("shown.tif", G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    g_unsetenv("DISPLAY");
    g_unsetenv("WAYLAND_DISPLAY");
    pail_test_init(&argc, &argv);
    g_test_add_func("/stream/round-trip", test_round_trip);
    g_test_add_func("/stream/every-prefix", test_every_prefix_is_an_error);
    g_test_add_func("/stream/damaged", test_damaged_streams_do_no_harm);
    g_test_add_func("/stream/view-option", test_pail_view_option);
    g_test_add_func("/stream/closed-viewer", test_closed_viewer_does_not_fail_the_render);
    g_test_add_func("/stream/no-viewer", test_framebuffer_without_viewer_is_a_tiff);
    return pail_test_run();
}
