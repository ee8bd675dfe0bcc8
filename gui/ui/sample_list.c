/* A pixel's samples as swatches, with the hits of the chosen one below. */
#include "ui/sample_list.h"

#include <glib/gi18n.h>
#include <math.h>

#include "paint/tone.h"
#include "ui/fact_list.h"
#include "ui/resources.h"

enum { MOST_SAMPLES = 64 };

struct _PailSampleList { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
    GtkFlowBox *swatches;
    GtkLabel *title;
    PailFactList *facts;

    const PailInspection *samples; /* of the pixel alone */
    PailMemoryPool pool;
    PailTone *tone;
};

G_DEFINE_FINAL_TYPE(PailSampleList, pail_sample_list, GTK_TYPE_BOX)

static void draw_swatch(GtkDrawingArea *area, cairo_t *cairo, int width, int height, void *data)
{
    PailSampleList *self = data;
    int index = gtk_flow_box_child_get_index(GTK_FLOW_BOX_CHILD(gtk_widget_get_parent(GTK_WIDGET(area))));
    PailColor color = pail_tone_color(self->tone, self->samples->samples[index].color);
    cairo_arc(cairo, width / 2.0, height / 2.0, MIN(width, height) / 2.0 - 1, 0, 2 * G_PI);
    cairo_set_source_rgb(cairo, color.r, color.g, color.b);
    cairo_fill_preserve(cairo);
    cairo_set_source_rgba(cairo, 0.5, 0.5, 0.5, 0.6);
    cairo_set_line_width(cairo, 1);
    cairo_stroke(cairo);
}

static void show_chosen(PailSampleList *self)
{
    g_autoptr(GList) chosen = gtk_flow_box_get_selected_children(self->swatches);
    if (!chosen)
        return;
    int index = gtk_flow_box_child_get_index(chosen->data);
    GArray *facts = pail_facts_new();
    g_autofree char *title = g_strdup_printf(_("Sample %d of %d"), index + 1, self->samples->sample_count);
    pail_facts_add_sample(facts, &self->samples->samples[index]);
    pail_fact_list_set(self->facts, facts);
    gtk_label_set_label(self->title, title);
}

static void append_swatch(PailSampleList *self, int index)
{
    GtkWidget *area = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", 22, "content-height", 22, NULL);
    g_autofree char *name = g_strdup_printf(_("Sample %d"), index + 1);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), draw_swatch, self, NULL);
    gtk_flow_box_append(self->swatches, area);
    gtk_accessible_update_property(GTK_ACCESSIBLE(gtk_widget_get_parent(area)), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   name, -1);
}

static void match_swatches(PailSampleList *self, int count)
{
    GtkFlowBoxChild *child;
    while ((child = gtk_flow_box_get_child_at_index(self->swatches, count)))
        gtk_flow_box_remove(self->swatches, GTK_WIDGET(child));
    for (int i = 0; i < count; i++) {
        child = gtk_flow_box_get_child_at_index(self->swatches, i);
        if (child)
            gtk_widget_queue_draw(gtk_flow_box_child_get_child(child));
        else
            append_swatch(self, i);
    }
    g_autoptr(GList) chosen = gtk_flow_box_get_selected_children(self->swatches);
    if (!chosen)
        gtk_flow_box_select_child(self->swatches, gtk_flow_box_get_child_at_index(self->swatches, 0));
}

void pail_sample_list_show(PailSampleList *list, const PailInspection *inspection, int x, int y,
                           const PailFrameInfo *frame, const PailViewOptions *options)
{
    PailSampleDetail samples[MOST_SAMPLES];
    PailInspection pixel = {.samples = samples};
    for (int i = 0; inspection && i < inspection->sample_count && pixel.sample_count < MOST_SAMPLES; i++)
        if ((int)floorf(inspection->samples[i].x) == x && (int)floorf(inspection->samples[i].y) == y)
            samples[pixel.sample_count++] = inspection->samples[i];
    gtk_widget_set_visible(GTK_WIDGET(list), pixel.sample_count > 0);
    if (pixel.sample_count == 0)
        return;

    pail_memory_pool_clear(&list->pool);
    list->samples = pail_copy_inspection(&list->pool, &pixel);
    pail_tone_update(list->tone, options, frame, PAIL_TONE_OF_LIGHT);
    match_swatches(list, pixel.sample_count);
    show_chosen(list);
}

static void dispose(GObject *object)
{
    PailSampleList *self = PAIL_SAMPLE_LIST(object);
    if (self->swatches)
        g_signal_handlers_disconnect_by_data(g_steal_pointer(&self->swatches), self);
    pail_memory_pool_clear(&self->pool);
    g_clear_pointer(&self->tone, g_free);
    G_OBJECT_CLASS(pail_sample_list_parent_class)->dispose(object);
}

static void pail_sample_list_class_init(PailSampleListClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(PAIL_TYPE_FACT_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("sample_list.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailSampleList, swatches);
    gtk_widget_class_bind_template_child(widget_class, PailSampleList, title);
    gtk_widget_class_bind_template_child(widget_class, PailSampleList, facts);
    gtk_widget_class_bind_template_callback(widget_class, show_chosen);
}

static void pail_sample_list_init(PailSampleList *self)
{
    self->tone = g_new0(PailTone, 1);
    gtk_widget_init_template(GTK_WIDGET(self));
}
