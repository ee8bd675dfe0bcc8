/* The page that says how the pixels are shown: histogram, layer, exposure and marks. */
#include "ui/panels.h"

#include "paint/charts.h"
#include "ui/fact_list.h"
#include "ui/resources.h"

struct _PailPicturePanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkDrawingArea *histogram_area;
    AdwComboRow *layer_row, *view_row;
    GtkStringList *layers;
    GtkAdjustment *exposure, *gamma;
    PailFactList *facts;

    PailHistogram histogram;
    bool refreshing;
};

G_DEFINE_FINAL_TYPE(PailPicturePanel, pail_picture_panel, PAIL_TYPE_PANEL)

static void draw_histogram(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cairo, int width, int height,
                           void *data)
{
    const PailViewPicture *picture = pail_document_picture(pail_panel_document(data));
    double stored_stops = pail_panel_options(data)->exposure / (picture ? picture->frame->gamma : 1);
    pail_histogram_draw(&PAIL_PICTURE_PANEL(data)->histogram, stored_stops, cairo, width, height);
}

static void on_layer_selected(PailPicturePanel *self)
{
    guint selected = adw_combo_row_get_selected(self->layer_row);
    if (!self->refreshing && selected != GTK_INVALID_LIST_POSITION)
        g_object_set(pail_document_settings(pail_panel_document(PAIL_PANEL(self))), "layer", (int)selected,
                     NULL);
}

static void list_layers(PailPicturePanel *self, const PailFrameInfo *frame, int chosen)
{
    int count = pail_image_layer_count(frame);
    self->refreshing = true;
    for (int i = 0; i < count; i++) {
        PailImageLayer layer = pail_image_layer_get(frame, i);
        const char *listed = gtk_string_list_get_string(self->layers, i);
        if (g_strcmp0(listed, layer.name) != 0)
            gtk_string_list_splice(self->layers, i, listed != NULL, (const char *[]){layer.name, NULL});
    }
    while (gtk_string_list_get_string(self->layers, count))
        gtk_string_list_remove(self->layers, count);
    adw_combo_row_set_selected(self->layer_row, chosen < count ? chosen : PAIL_LAYER_COLOR);
    self->refreshing = false;
}

static void refresh(PailPanel *panel)
{
    PailPicturePanel *self = PAIL_PICTURE_PANEL(panel);
    const PailViewPicture *picture = pail_document_picture(pail_panel_document(panel));
    int layer = pail_panel_options(panel)->layer;
    GArray *facts = pail_facts_new();
    self->histogram = (PailHistogram){0};
    if (picture) {
        list_layers(self, picture->frame, layer);
        pail_histogram_fill(&self->histogram, picture, layer);
        pail_facts_add_frame(facts, picture);
    }
    pail_fact_list_set(self->facts, facts);
    gtk_widget_queue_draw(GTK_WIDGET(self->histogram_area));
}

static void attach(PailPanel *panel)
{
    PailPicturePanel *self = PAIL_PICTURE_PANEL(panel);
    pail_panel_bind(panel, "exposure", self->exposure, "value");
    pail_panel_bind(panel, "gamma", self->gamma, "value");
    pail_panel_bind(panel, "view", self->view_row, "selected");
}

static void pail_picture_panel_class_init(PailPicturePanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    PAIL_PANEL_CLASS(class)->attach = attach;
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    g_type_ensure(PAIL_TYPE_FACT_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("picture_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, histogram_area);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, layer_row);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, view_row);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, layers);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, exposure);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, gamma);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, facts);
    gtk_widget_class_bind_template_callback(widget_class, on_layer_selected);
}

static void pail_picture_panel_init(PailPicturePanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_drawing_area_set_draw_func(self->histogram_area, draw_histogram, self, NULL);
}
