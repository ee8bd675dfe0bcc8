/* The page about the selected pixel: its values, its samples, and its bucket. */
#include "ui/panels.h"

#include <glib/gi18n.h>

#include "paint/layers.h"
#include "ui/fact_list.h"
#include "ui/resources.h"
#include "ui/sample_list.h"

struct _PailInspectPanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkStack *stack;
    GtkLabel *pixel_title, *bucket_title, *note;
    PailFactList *pixel, *bucket, *costs, *counters;
    PailSampleList *samples;
};

G_DEFINE_FINAL_TYPE(PailInspectPanel, pail_inspect_panel, PAIL_TYPE_PANEL)

static GArray *list_channels(const PailViewPicture *picture, int x, int y)
{
    GArray *facts = pail_facts_new();
    pail_facts_add_color(facts, picture->frame, pail_picture_pixel(picture, x, y));
    for (int layer = PAIL_LAYER_ALPHA; layer < pail_image_layer_count(picture->frame); layer++) {
        PailImageLayer shown = pail_image_layer_get(picture->frame, layer);
        pail_facts_add(facts, shown.name, pail_image_layer_probe(picture, layer, x, y), 0);
    }
    return facts;
}

static void show_bucket(PailInspectPanel *self, const PailBucketRecord *record,
                        const PailInspection *inspection)
{
    GArray *bucket = pail_facts_new(), *costs = pail_facts_new(), *counters = pail_facts_new();
    if (record) {
        g_autofree char *title = g_strdup_printf(_("Bucket %d"), record->index);
        gtk_label_set_label(self->bucket_title, title);
        pail_facts_add_bucket(bucket, record);
        pail_facts_add_counters(counters, record->counters, record->counter_count);
    }
    if (inspection)
        pail_facts_add_costs(costs, inspection);
    pail_fact_list_set(self->bucket, bucket);
    pail_fact_list_set(self->costs, costs);
    pail_fact_list_set(self->counters, counters);
}

static void refresh(PailPanel *panel)
{
    PailInspectPanel *self = PAIL_INSPECT_PANEL(panel);
    PailDocument *document = pail_panel_document(panel);
    int x, y;
    bool selected = pail_document_selection(document, &x, &y);
    gtk_stack_set_visible_child_name(self->stack, selected ? "details" : "empty");
    if (!selected)
        return;

    const PailViewPicture *picture = pail_document_picture(document);
    const PailBucketRecord *record = pail_document_selected_bucket(document);
    const PailInspection *inspection = record ? pail_document_detail(document, PAIL_DETAIL_SELECTION) : NULL;
    g_autofree char *title = g_strdup_printf(_("Pixel %d, %d"), x, y);
    gtk_label_set_label(self->pixel_title, title);
    gtk_widget_set_visible(GTK_WIDGET(self->note),
                           picture->is_inspectable && !pail_document_can_inspect(document));
    pail_fact_list_set(self->pixel, list_channels(picture, x, y));
    pail_sample_list_show(self->samples, inspection, x, y, picture->frame, pail_panel_options(panel));
    show_bucket(self, record, inspection);
}

static void pail_inspect_panel_class_init(PailInspectPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    g_type_ensure(PAIL_TYPE_FACT_LIST);
    g_type_ensure(PAIL_TYPE_SAMPLE_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("inspect_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, stack);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, pixel_title);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, bucket_title);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, note);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, pixel);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, bucket);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, costs);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, counters);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, samples);
}

static void pail_inspect_panel_init(PailInspectPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
