/* The page about the selected pixel: its values, its samples, and its bucket. */
#include "ui/panels.h"

#include <glib/gi18n.h>

#include "paint/costs.h"
#include "paint/layers.h"
#include "paint/path.h"
#include "ui/fact_list.h"
#include "ui/resources.h"
#include "ui/sample_list.h"

struct _PailInspectPanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkStack *stack;
    GtkLabel *pixel_title, *bucket_title, *note;
    GtkLabel *path_title;
    GtkWidget *brighter, *dimmer;
    PailFactList *pixel, *path, *bucket, *costs, *counters;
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

static void show_path(PailInspectPanel *self, const PailPixelDetail *pixel, const PailPathDetail *path)
{
    GArray *facts = pail_facts_new();
    if (path) {
        int number = (int)(path - pixel->paths) + 1;
        g_autofree char *title = number == 1
                                     ? g_strdup_printf(_("Brightest of %d Paths"), pixel->traced_count)
                                     : g_strdup_printf(_("Path %d of %d"), number, pixel->traced_count);
        gtk_label_set_label(self->path_title, title);
        gtk_widget_set_sensitive(self->brighter, number > 1);
        gtk_widget_set_sensitive(self->dimmer, number < pixel->path_count);
        pail_facts_add_path(facts, pixel, path);
    }
    pail_fact_list_set(self->path, facts);
}

static void on_step_clicked(PailInspectPanel *self, GtkWidget *button)
{
    PailDocument *document = pail_panel_document(PAIL_PANEL(self));
    const PailPathDetail *path = pail_document_path(document);
    if (path)
        pail_document_choose_path(document, (int)(path - pail_document_pixel(document)->paths) +
                                                (button == self->dimmer ? 1 : -1));
}

static void on_sample_chosen(PailInspectPanel *self, int sample)
{
    PailDocument *document = pail_panel_document(PAIL_PANEL(self));
    const PailPixelDetail *pixel = pail_document_pixel(document);
    for (int i = 0; pixel && i < pixel->path_count; i++)
        if (pixel->paths[i].sample == sample)
            pail_document_choose_path(document, i);
}

static void show_bucket(PailInspectPanel *self, const PailViewPicture *picture,
                        const PailBucketRecord *record, const PailInspection *inspection)
{
    GArray *bucket = pail_facts_new(), *costs = pail_facts_new(), *counters = pail_facts_new();
    if (record) {
        g_autofree char *title = g_strdup_printf(_("Bucket %d"), record->index);
        gtk_label_set_label(self->bucket_title, title);
        pail_facts_add_bucket(bucket, record);
        pail_facts_add_counters(counters, record->counters, record->counter_count);
    }
    if (inspection)
        pail_facts_add_bucket_costs(costs, picture, inspection);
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
    const PailPixelDetail *pixel = pail_document_pixel(document);
    const PailPathDetail *path = pail_document_path(document);
    GArray *facts = list_channels(picture, x, y);
    if (pixel)
        pail_facts_add_surfaces(facts, pixel);
    pail_fact_list_set(self->pixel, facts);
    show_path(self, pixel, path);
    pail_sample_list_show(self->samples, inspection, x, y, picture->frame, pail_panel_options(panel));
    if (path && path->sample >= 0)
        pail_sample_list_choose(self->samples, path->sample);
    show_bucket(self, picture, record, inspection);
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
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, path);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, path_title);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, brighter);
    gtk_widget_class_bind_template_child(widget_class, PailInspectPanel, dimmer);
    gtk_widget_class_bind_template_callback(widget_class, on_step_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_sample_chosen);
}

static void pail_inspect_panel_init(PailInspectPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
