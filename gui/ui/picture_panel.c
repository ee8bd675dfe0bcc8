/* The page that says how the pixels are shown: histogram, layer, exposure and marks. */
#include "ui/panels.h"

#include "paint/charts.h"
#include "paint/tone.h"
#include "ui/fact_list.h"
#include "ui/resources.h"

struct _PailPicturePanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkDrawingArea *histogram_area;
    AdwComboRow *layer_row, *view_row;
    GtkStringList *layers, *views;
    GtkAdjustment *exposure, *gamma;
    PailFactList *facts;

    GArray *named_views; /* PailViewSpec of each of `views` from PAIL_VIEW_NAMED on */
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

static void on_view_selected(PailPicturePanel *self)
{
    guint selected = adw_combo_row_get_selected(self->view_row);
    if (self->refreshing || selected == GTK_INVALID_LIST_POSITION)
        return;
    const PailViewSpec *named = selected < PAIL_VIEW_NAMED ? NULL
                                                           : &g_array_index(self->named_views, PailViewSpec,
                                                                            selected - PAIL_VIEW_NAMED);
    pail_settings_choose_view(pail_document_settings(pail_panel_document(PAIL_PANEL(self))),
                              MIN(selected, PAIL_VIEW_NAMED), named);
}

/* Its place among `views`, where it is added if it is new. */
static guint list_view(PailPicturePanel *self, PailViewSpec view)
{
    for (guint i = 0; i < self->named_views->len; i++) {
        const PailViewSpec *listed = &g_array_index(self->named_views, PailViewSpec, i);
        if (listed->view == view.view && listed->display == view.display && listed->look == view.look)
            return PAIL_VIEW_NAMED + i;
    }
    const char *const names[] = {view.view, view.look, view.display};
    g_autoptr(GString) title = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i])
            g_string_append_printf(title, "%s%s", title->len ? " · " : "", names[i]);
    g_array_append_val(self->named_views, view);
    gtk_string_list_take(self->views, g_utf8_make_valid(title->str, -1));
    return PAIL_VIEW_NAMED + self->named_views->len - 1;
}

static void show_view(PailPicturePanel *self, const PailViewPicture *picture)
{
    const PailViewOptions *options = pail_panel_options(PAIL_PANEL(self));
    guint view = picture ? pail_view_options_color_view(options, picture->frame) : options->color_view;
    self->refreshing = true;
    adw_combo_row_set_selected(self->view_row,
                               view == PAIL_VIEW_NAMED ? list_view(self, options->named_view) : view);
    self->refreshing = false;
}

static void list_config_views(PailPicturePanel *self)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) views = pail_view_transform_list(&error);
    for (guint i = 0; views && i < views->len; i++) {
        const PailOcioView *view = &g_array_index(views, PailOcioView, i);
        list_view(self, (PailViewSpec){.view = view->view, .display = view->display});
    }
    if (error) {
        g_autofree char *text = g_utf8_make_valid(error->message, -1);
        adw_preferences_row_set_use_markup(ADW_PREFERENCES_ROW(self->view_row), FALSE);
        adw_action_row_set_subtitle(ADW_ACTION_ROW(self->view_row), text);
    }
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
    show_view(self, picture);
    pail_fact_list_set(self->facts, facts);
    gtk_widget_queue_draw(GTK_WIDGET(self->histogram_area));
}

static void attach(PailPanel *panel)
{
    PailPicturePanel *self = PAIL_PICTURE_PANEL(panel);
    pail_panel_bind(panel, "exposure", self->exposure, "value");
    pail_panel_bind(panel, "gamma", self->gamma, "value");
    list_config_views(self);
}

static void finalize(GObject *object)
{
    g_array_unref(PAIL_PICTURE_PANEL(object)->named_views);
    G_OBJECT_CLASS(pail_picture_panel_parent_class)->finalize(object);
}

static void pail_picture_panel_class_init(PailPicturePanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    PAIL_PANEL_CLASS(class)->attach = attach;
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    g_type_ensure(PAIL_TYPE_FACT_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("picture_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, histogram_area);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, layer_row);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, view_row);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, layers);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, views);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, exposure);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, gamma);
    gtk_widget_class_bind_template_child(widget_class, PailPicturePanel, facts);
    gtk_widget_class_bind_template_callback(widget_class, on_layer_selected);
    gtk_widget_class_bind_template_callback(widget_class, on_view_selected);
}

static void pail_picture_panel_init(PailPicturePanel *self)
{
    self->named_views = g_array_new(FALSE, FALSE, sizeof(PailViewSpec));
    self->refreshing = true;
    gtk_widget_init_template(GTK_WIDGET(self));
    self->refreshing = false;
    gtk_drawing_area_set_draw_func(self->histogram_area, draw_histogram, self, NULL);
}
