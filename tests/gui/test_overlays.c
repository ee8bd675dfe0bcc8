/* Finding out in the real window why a picture is slow, or why a pixel is bright. */
#include "../pictures/planted_faults.h"
#include "model/commands.h"
#include "model/space.h"
#include "paint/counters.h"
#include "window_driver.h"

static PailWindow *window;
static PailDocument *document;

#define NAME PAIL_PLANTED_NAME
#define LEFT(z) "Patch \"bilinear\" \"P\" [-9 -9 " #z " -0.6 -9 " #z " -9 9 " #z " -0.6 9 " #z "] "
#define SHEET(z) "Patch \"bilinear\" \"P\" [-9 -9 " #z " 9 -9 " #z " -9 9 " #z " 9 9 " #z "] "

enum { PEBBLE_X = 67, BALL_X = 29, MIDDLE_Y = 32 };

static void open_scene(const char *name, const char *text, PailOverlayKind overlay)
{
    pail_document_select_nothing(document);
    g_object_set(pail_document_settings(document), "overlay", overlay, NULL);
    pail_test_write(name, text);
    pail_test_open(window, name);
    pail_canvas_fit(pail_window_canvas(window));
}

static void show_page(const char *name)
{
    gtk_widget_activate_action(GTK_WIDGET(window), "win.show-page", "s", name);
}

static void click_label(const char *text)
{
    pail_test_wait_for_label(window, text);
    pail_test_wait_until(gtk_widget_get_width(pail_test_find_label(window, text)) > 0);
    pail_test_point_at_widget(window, pail_test_find_label(window, text));
    pail_test_xdotool("click 1");
}

static const PailFrameCost *find_cost(PailCostKind kind, const char *name)
{
    int count;
    const PailFrameCost *costs = pail_picture_costs_of_kind(pail_document_picture(document), kind, &count);
    for (int i = 0; i < count; i++)
        if (g_str_equal(costs[i].name, name))
            return &costs[i];
    return NULL;
}

static bool is_amber(uint32_t color)
{
    return (int)(color >> 16) > (int)(color & 0xff) + 40;
}

static bool is_grey(uint32_t color)
{
    return color >> 16 == (color & 0xff);
}

static void test_planted_faults(void)
{
    open_scene("faults.rib", PAIL_PLANTED_FAULTS, PAIL_OVERLAY_NONE);
    uint32_t ball = pail_test_color_at(window, BALL_X, MIDDLE_Y);
    show_page("cost");
    pail_test_wait_for_label(window, "Parameter “samples” 96");
    pail_test_wait_for_label(window, "Shading rate 0.005");

    click_label("pebble · plastic");
    pail_test_wait_until(is_amber(pail_test_color_at(window, PEBBLE_X, MIDDLE_Y)));
    g_assert_true(is_grey(pail_test_color_at(window, BALL_X, MIDDLE_Y)));

    click_label("fill · spot");
    pail_test_wait_until(pail_document_highlight(document)->kind == PAIL_COST_LIGHT);
    g_assert_true(is_amber(pail_test_color_at(window, PEBBLE_X, MIDDLE_Y + 12)));

    show_page("picture");
    pail_test_wait_until(pail_test_color_at(window, BALL_X, MIDDLE_Y) == ball);
}

/* Only the light that changed runs again, but the page is about the whole frame. */
static void test_costs_follow_an_edit(void)
{
    open_scene("edited.rib", PAIL_PLANTED_FAULTS, PAIL_OVERLAY_NONE);
    double fill = pail_cost_counter(find_cost(PAIL_COST_LIGHT, "fill"), "rays.count");
    double key = pail_cost_counter(find_cost(PAIL_COST_LIGHT, "key"), "rays.count");
    double points = pail_cost_counter(find_cost(PAIL_COST_OBJECT, "pebble"), "points_diced");
    pail_test_settle(document);
    pail_command_set_parameter(pail_document_editor(document), "fill",
                               &(PailParameter){"samples", PAIL_TYPE_FLOAT, 1, (float[]){4}, NULL});
    pail_test_settle(document);
    g_assert_cmpfloat(find_cost(PAIL_COST_LIGHT, "fill")->settings->value, ==, 4);
    g_assert_cmpfloat(pail_cost_counter(find_cost(PAIL_COST_LIGHT, "fill"), "rays.count"), <, fill / 10);
    g_assert_cmpfloat(pail_cost_counter(find_cost(PAIL_COST_LIGHT, "key"), "rays.count"), ==, key);
    g_assert_cmpfloat(pail_cost_counter(find_cost(PAIL_COST_OBJECT, "pebble"), "points_diced"), ==, points);
    pail_scene_editor_step(pail_document_editor(document), -1);
    pail_test_settle(document);
}

static void test_costs_of_another_program(void)
{
    pail_test_write("sent.rib", PAIL_PLANTED_FAULTS);
    g_assert_cmpint(pail_test_run_pail("--view sent.rib"), ==, 0);
    pail_test_wait_until(pail_document_picture(document)->command == 0 && find_cost(PAIL_COST_LIGHT, "fill"));
    g_assert_cmpfloat(find_cost(PAIL_COST_LIGHT, "fill")->settings->value, ==, 96);
    g_assert_cmpint(find_cost(PAIL_COST_LIGHT, "fill")->patch_count, >, 0);
    pail_document_set_highlight(document, find_cost(PAIL_COST_SHADER, "matte"));
    g_assert_true(is_amber(pail_test_color_at(window, BALL_X, MIDDLE_Y)));
    g_assert_true(is_grey(pail_test_color_at(window, PEBBLE_X, MIDDLE_Y)));
    pail_document_set_highlight(document, NULL);
}

static void test_what_defeats_culling(void)
{
    pail_test_write("lift.sl", "displacement lift() { P += vector(0, 0, 0.05); }");
    open_scene("culling.rib",
               PAIL_PLANTED_OPTIONS "WorldBegin Surface \"constant\" " NAME("wall")
                   SHEET(2) "AttributeBegin Opacity [0.2 0.2 0.2] " NAME("veil") LEFT(0) LEFT(0.5)
                       LEFT(1) "AttributeEnd " NAME(
                           "rock") "Displacement \"lift\" Attribute \"displacementbound\" \"sphere\" 3 "
                                   "Translate 3 0 3.5 Sphere 0.5 -0.5 0.5 360 WorldEnd",
               PAIL_OVERLAY_OCCLUSION);
    pail_test_wait_for_label(window, "veil · constant");
    pail_test_wait_for_label(window, "rock · constant");
    pail_test_wait_for_label(window, "Displacement bound 3 · Largest displacement 0.0");
    g_assert_cmpuint(pail_test_color_at(window, 4, 20) >> 16, >, pail_test_color_at(window, 90, 20) >> 16);
    const PailFrameCost *veil = find_cost(PAIL_COST_TRANSPARENCY, "veil");
    g_assert_cmpint(veil->patch_count, ==, 4);
    for (int i = 0; i < veil->patch_count; i++)
        g_assert_cmpint(veil->patches[i].rect.x1, <=, 64);
    const PailFrameCost *rock = find_cost(PAIL_COST_LOOSE_BOUND, "rock");
    g_assert_cmpint(rock->patch_count, >, 0);
    for (int i = 0; i < rock->patch_count; i++)
        g_assert_cmpint(rock->patches[i].rect.x0, ==, 64);
}

static void test_other_tilings(void)
{
    open_scene("wide.rib",
               PAIL_PLANTED_OPTIONS "Option \"limits\" \"bucketsize\" [16 16] PixelFilter \"gaussian\" 4 4 "
                                    "WorldBegin WorldEnd",
               PAIL_OVERLAY_OVERLAP);
    double taken = pail_picture_counter(pail_document_picture(document), "samples_taken");
    double widened = pail_picture_counter(pail_document_picture(document), "samples_if_widened");
    g_autofree char *measured = g_strdup_printf("%.0f samples taken, %.0f borrowed", taken, widened - taken);

    open_scene("bucket.rib", PAIL_PLANTED_OPTIONS "PixelFilter \"gaussian\" 4 4 WorldBegin WorldEnd",
               PAIL_OVERLAY_OVERLAP);
    pail_test_wait_for_label(window, "Time saved");
    pail_test_wait_for_label(window, "With buckets of 16 × 16");
    pail_test_wait_for_label(window, measured);
    open_scene("filter.rib",
               PAIL_PLANTED_OPTIONS "Option \"limits\" \"bucketsize\" [16 16] WorldBegin WorldEnd",
               PAIL_OVERLAY_OVERLAP);
    pail_test_wait_for_label(window, "With a 4 × 4 filter");
    pail_test_wait_for_label(window, measured);
}

static void test_path(const void *hider)
{
    g_autofree char *rib = g_strconcat(
        PAIL_PLANTED_OPTIONS "Integrator \"path\" \"int samples\" 16 \"int bounces\" 2 ", hider,
        "WorldBegin LightSource \"spot\" \"key\" \"intensity\" 30 \"from\" [2 2 -2] \"to\" [0 0 2] "
        "Surface \"principled\" ShadingRate 2 " NAME("wall") SHEET(2) "WorldEnd",
        NULL);
    open_scene("path.rib", rib, PAIL_OVERLAY_NONE);
    pail_document_select(document, 48, MIDDLE_Y);
    show_page("inspect");
    pail_test_wait_for_label(window, "Brightest of ");
    pail_test_wait_for_label(window, "1  wall · principled");
    pail_test_wait_for_label(window, "Samples “key”: +");
    pail_test_wait_for_label(window, "Shading rate 2");
    pail_test_wait_for_label(window, ", the Brightest");

    /* Its number is on a dark card just above the first vertex. */
    PailRasterPoint first =
        pail_world_to_raster(pail_document_picture(document)->frame,
                             pail_vec3_load(pail_document_path(document)->vertices->position));
    int above = (int)(first.y - 14 / pail_canvas_zoom(pail_window_canvas(window)));
    uint32_t with_path = pail_test_color_at(window, (int)first.x, above);
    pail_document_select_nothing(document);
    g_assert_cmphex(pail_test_color_at(window, (int)first.x, above), !=, with_path);
    pail_document_select(document, 48, MIDDLE_Y);

    const PailPixelDetail *pixel = pail_document_pixel(document);
    pail_document_choose_path(document, 1);
    pail_test_wait_for_label(window, "Path 2 of ");
    /* REYES traces its paths from shading points, so only a camera ray's path belongs to one sample. */
    bool has_camera_rays = *(const char *)hider != '\0';
    g_assert_cmpint(pixel->paths[1].sample >= 0, ==, has_camera_rays);
    if (has_camera_rays) {
        g_autofree char *sample = g_strdup_printf("Sample %d of 16", pixel->paths[1].sample + 1);
        pail_test_wait_for_label(window, sample);
    }

    const PailBucketRecord *record = pail_document_selected_bucket(document);
    for (int i = 0; i < record->counter_count; i++)
        g_assert_cmpstr(pail_counter_label(record->counters[i].name), !=, record->counters[i].name);
}

int main(int argc, char **argv)
{
    pail_test_init(&argc, &argv);
    window = pail_test_start_viewer();
    document = pail_window_document(window);
    g_test_add_func("/overlays/planted-faults", test_planted_faults);
    g_test_add_func("/overlays/costs-follow-an-edit", test_costs_follow_an_edit);
    g_test_add_func("/overlays/costs-of-another-program", test_costs_of_another_program);
    g_test_add_func("/overlays/what-defeats-culling", test_what_defeats_culling);
    g_test_add_func("/overlays/other-tilings", test_other_tilings);
    g_test_add_data_func("/overlays/path/reyes", "", test_path);
    g_test_add_data_func("/overlays/path/camera-rays", "Hider \"raytrace\" ", test_path);
    int status = g_test_run();
    pail_test_stop_viewer(window);
    pail_test_leave_folder();
    return status;
}
