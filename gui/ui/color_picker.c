/* Hue, saturation and brightness are those of the colour as a screen shows it. */
#include "ui/color_picker.h"

#include <math.h>
#include <string.h>

#include "model/controls.h"
#include "paint/handles.h"
#include "ui/resources.h"

#define SCREEN_GAMMA 2.2f
enum { HUE_STOPS = 6, MARK_RADIUS = 5 };

struct _PailColorPicker { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    AdwBin parent;
    GtkDrawingArea *swatch, *pad;
    GtkAdjustment *brightness, *kelvins;
    float color[3];
    float hue, saturation; /* which black would forget */
    bool updating;         /* the widgets are changing, but not by the user */
};

G_DEFINE_FINAL_TYPE(PailColorPicker, pail_color_picker, ADW_TYPE_BIN)

static float largest_of(const float color[3])
{
    return MAX(MAX(color[0], color[1]), MAX(color[2], 0));
}

/* A colour beyond white is dimmed to it. */
static void to_screen(const float color[3], float shown[3])
{
    for (int i = 0; i < 3; i++)
        shown[i] = powf(fminf(fmaxf(color[i] / MAX(largest_of(color), 1), 0), 1), 1 / SCREEN_GAMMA);
}

static void show_color(PailColorPicker *self, bool finds_temperature)
{
    float shown[3], hue, saturation, value;
    to_screen(self->color, shown);
    gtk_rgb_to_hsv(shown[0], shown[1], shown[2], &hue, &saturation, &value);
    self->hue = saturation > 0 ? hue : self->hue;
    self->saturation = value > 0 ? saturation : self->saturation;
    self->updating = true;
    gtk_adjustment_set_value(self->brightness, value);
    if (finds_temperature)
        gtk_adjustment_set_value(self->kelvins, pail_temperature_of_color(self->color));
    self->updating = false;
    gtk_widget_queue_draw(GTK_WIDGET(self->swatch));
    gtk_widget_queue_draw(GTK_WIDGET(self->pad));
}

void pail_color_picker_get(PailColorPicker *picker, float color[3])
{
    memcpy(color, picker->color, sizeof picker->color);
}

/* What it has just picked comes back rounded, which must not move the controls. */
void pail_color_picker_set(PailColorPicker *picker, const float color[3])
{
    if (fabsf(color[0] - picker->color[0]) + fabsf(color[1] - picker->color[1]) +
            fabsf(color[2] - picker->color[2]) <
        0.002f)
        return;
    memcpy(picker->color, color, sizeof picker->color);
    show_color(picker, true);
}

/* ---- Picking */

static void pick_hue(PailColorPicker *self, float largest)
{
    float *color = self->color;
    gtk_hsv_to_rgb(self->hue, self->saturation, 1, &color[0], &color[1], &color[2]);
    for (int i = 0; i < 3; i++)
        color[i] = largest * powf(color[i], SCREEN_GAMMA);
    show_color(self, true);
    g_signal_emit_by_name(self, "picked");
}

static float largest_or_white(const PailColorPicker *self)
{
    return largest_of(self->color) > 0 ? largest_of(self->color) : 1;
}

static void on_pad_dragged(PailColorPicker *self, G_GNUC_UNUSED double a, G_GNUC_UNUSED double b,
                           GtkGesture *gesture)
{
    double x = 0, y = 0;
    gtk_gesture_get_point(gesture, gtk_gesture_single_get_current_sequence(GTK_GESTURE_SINGLE(gesture)), &x,
                          &y);
    self->hue = (float)CLAMP(x / gtk_widget_get_width(GTK_WIDGET(self->pad)), 0, 0.999);
    self->saturation = (float)CLAMP(1 - y / gtk_widget_get_height(GTK_WIDGET(self->pad)), 0, 1);
    pick_hue(self, largest_or_white(self));
}

static void on_brightness_changed(PailColorPicker *self)
{
    if (!self->updating)
        pick_hue(self, powf((float)gtk_adjustment_get_value(self->brightness), SCREEN_GAMMA));
}

static void on_kelvins_changed(PailColorPicker *self)
{
    if (self->updating)
        return;
    float largest = largest_or_white(self);
    pail_color_of_temperature(gtk_adjustment_get_value(self->kelvins), self->color);
    for (int i = 0; i < 3; i++)
        self->color[i] *= largest;
    show_color(self, false);
    g_signal_emit_by_name(self, "picked");
}

/* ---- Drawing */

static void draw_swatch(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cairo, int width, int height,
                        void *picker)
{
    float shown[3];
    to_screen(PAIL_COLOR_PICKER(picker)->color, shown);
    cairo_rectangle(cairo, 0.5, 0.5, width - 1, height - 1);
    cairo_set_source_rgb(cairo, shown[0], shown[1], shown[2]);
    cairo_fill_preserve(cairo);
    cairo_set_source_rgba(cairo, 0.4, 0.4, 0.4, 0.6);
    cairo_set_line_width(cairo, 1);
    cairo_stroke(cairo);
}

static void paint_with(cairo_t *cairo, cairo_pattern_t *pattern)
{
    cairo_set_source(cairo, pattern);
    cairo_paint(cairo);
    cairo_pattern_destroy(pattern);
}

static void draw_pad(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cairo, int width, int height, void *picker)
{
    const PailColorPicker *self = picker;
    cairo_pattern_t *hues = cairo_pattern_create_linear(0, 0, width, 0),
                    *paling = cairo_pattern_create_linear(0, 0, 0, height);
    for (int stop = 0; stop <= HUE_STOPS; stop++) {
        float red, green, blue;
        gtk_hsv_to_rgb((float)stop / HUE_STOPS, 1, 1, &red, &green, &blue);
        cairo_pattern_add_color_stop_rgb(hues, (double)stop / HUE_STOPS, red, green, blue);
    }
    cairo_pattern_add_color_stop_rgba(paling, 0, 1, 1, 1, 0);
    cairo_pattern_add_color_stop_rgba(paling, 1, 1, 1, 1, 1);
    paint_with(cairo, hues);
    paint_with(cairo, paling);
    cairo_arc(cairo, self->hue * width, (1 - self->saturation) * height, MARK_RADIUS, 0, 2 * G_PI);
    pail_handles_stroke(cairo, (PailColor){1, 1, 1}, 1.5, 1);
}

static void pail_color_picker_class_init(PailColorPickerClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    g_signal_new("picked", PAIL_TYPE_COLOR_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("color_picker.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailColorPicker, swatch);
    gtk_widget_class_bind_template_child(widget_class, PailColorPicker, pad);
    gtk_widget_class_bind_template_child(widget_class, PailColorPicker, brightness);
    gtk_widget_class_bind_template_child(widget_class, PailColorPicker, kelvins);
    gtk_widget_class_bind_template_callback(widget_class, on_brightness_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_kelvins_changed);
}

static void pail_color_picker_init(PailColorPicker *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_drawing_area_set_draw_func(self->swatch, draw_swatch, self, NULL);
    gtk_drawing_area_set_draw_func(self->pad, draw_pad, self, NULL);
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_pad_dragged), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_pad_dragged), self);
    gtk_widget_add_controller(GTK_WIDGET(self->pad), GTK_EVENT_CONTROLLER(drag));
    show_color(self, true);
}
