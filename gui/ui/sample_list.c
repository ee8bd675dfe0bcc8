/* A pixel's samples as swatches, with the hits of the chosen one below. */
#include "ui/sample_list.h"

#include <glib/gi18n.h>
#include <math.h>

#include "paint/tone.h"
#include "ui/fact_list.h"
#include "ui/resources.h"

enum { MAX_SAMPLES = 64 };

struct _PailSampleList { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
    GtkFlowBox *swatches;
    GtkLabel *title;
    PailFactList *facts;

    const PailInspection *samples;              /* of the pixel alone */
    int numbers[MAX_SAMPLES], count, brightest; /* of those listed; of all; and the index of one */
    int x, y;
    bool is_updating;
    PailMemoryPool pool;
    PailTone *tone;
};

G_DEFINE_FINAL_TYPE(PailSampleList, pail_sample_list, GTK_TYPE_BOX)

static guint chosen_signal;

static void draw_swatch(GtkDrawingArea *area, cairo_t *cairo, int width, int height, void *data)
{
    PailSampleList *self = data;
    int index = gtk_flow_box_child_get_index(GTK_FLOW_BOX_CHILD(gtk_widget_get_parent(GTK_WIDGET(area))));
    PailColor color = pail_tone_color(self->tone, self->samples->samples[index].color);
    cairo_arc(cairo, width / 2.0, height / 2.0, MIN(width, height) / 2.0 - 1, 0, 2 * G_PI);
    cairo_set_source_rgb(cairo, color.r, color.g, color.b);
    cairo_fill_preserve(cairo);
    if (index == self->brightest)
        cairo_set_source_rgb(cairo, 1, 0.6, 0.1);
    else
        cairo_set_source_rgba(cairo, 0.5, 0.5, 0.5, 0.6);
    cairo_set_line_width(cairo, index == self->brightest ? 2 : 1);
    cairo_stroke(cairo);
}

static void show_chosen(PailSampleList *self)
{
    g_autoptr(GList) chosen = gtk_flow_box_get_selected_children(self->swatches);
    if (!chosen)
        return;
    int index = gtk_flow_box_child_get_index(chosen->data);
    GArray *facts = pail_facts_new();
    g_autofree char *title =
        g_strdup_printf(index == self->brightest ? _("Sample %d of %d, the Brightest") : _("Sample %d of %d"),
                        self->numbers[index] + 1, self->count);
    pail_facts_add_sample(facts, &self->samples->samples[index]);
    pail_fact_list_set(self->facts, facts);
    gtk_label_set_label(self->title, title);
    if (!self->is_updating)
        g_signal_emit(self, chosen_signal, 0, self->numbers[index]);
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
}

static float brightness(const PailSampleDetail *sample)
{
    return sample->color[0] + sample->color[1] + sample->color[2];
}

/* The first of the brightest, or with a `sign` of -1 of the dimmest. */
static int find_extreme(const PailSampleDetail *samples, int count, float sign)
{
    int found = 0;
    for (int i = 1; i < count; i++)
        found = sign * brightness(&samples[i]) > sign * brightness(&samples[found]) ? i : found;
    return found;
}

/* Returns how many it has put in `samples`. */
static int gather(PailSampleList *self, const PailInspection *inspection, PailSampleDetail *samples)
{
    self->count = 0;
    for (int i = 0; inspection && i < inspection->sample_count; i++) {
        const PailSampleDetail *sample = &inspection->samples[i];
        if ((int)floorf(sample->x) != self->x || (int)floorf(sample->y) != self->y)
            continue;
        int index = self->count < MAX_SAMPLES ? self->count : find_extreme(samples, MAX_SAMPLES, -1);
        if (self->count < MAX_SAMPLES || brightness(sample) > brightness(&samples[index])) {
            samples[index] = *sample;
            self->numbers[index] = self->count;
        }
        self->count++;
    }
    return MIN(self->count, MAX_SAMPLES);
}

static void select_quietly(PailSampleList *self, int index)
{
    bool was_updating = self->is_updating;
    self->is_updating = true;
    gtk_flow_box_select_child(self->swatches, gtk_flow_box_get_child_at_index(self->swatches, index));
    self->is_updating = was_updating;
}

void pail_sample_list_choose(PailSampleList *list, int number)
{
    for (int i = 0; i < MIN(list->count, MAX_SAMPLES); i++)
        if (list->numbers[i] == number)
            select_quietly(list, i);
}

void pail_sample_list_show(PailSampleList *list, const PailInspection *inspection, int x, int y,
                           const PailFrameInfo *frame, const PailViewOptions *options)
{
    PailSampleDetail samples[MAX_SAMPLES];
    bool is_new = x != list->x || y != list->y || list->count == 0;
    list->x = x;
    list->y = y;
    PailInspection pixel = {.samples = samples, .sample_count = gather(list, inspection, samples)};
    gtk_widget_set_visible(GTK_WIDGET(list), pixel.sample_count > 0);
    if (pixel.sample_count == 0)
        return;

    pail_memory_pool_clear(&list->pool);
    list->samples = pail_memory_pool_copy_deep(&list->pool, &pail_inspection_layout, &pixel);
    pail_tone_update(list->tone, options, frame, PAIL_TONE_OF_LIGHT);
    list->brightest = find_extreme(samples, pixel.sample_count, 1);
    list->is_updating = true;
    match_swatches(list, pixel.sample_count);
    if (is_new)
        select_quietly(list, list->brightest);
    show_chosen(list);
    list->is_updating = false;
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
    chosen_signal = g_signal_new("chosen", PAIL_TYPE_SAMPLE_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_INT);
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
