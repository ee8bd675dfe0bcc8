/* Keeps the widgets around the canvas in step with the document. */
#include "ui/picture_view.h"

#include <glib/gi18n.h>

#include "paint/caption.h"
#include "paint/overlay.h"
#include "ui/panel.h"
#include "ui/resources.h"
#include "ui/tools.h"

struct _PailPictureView { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    AdwBin parent;
    PailCanvas *canvas;
    GtkBox *overlay_switcher;
    GtkDrawingArea *legend_area;
    GtkProgressBar *progress;
    GtkWidget *crash, *rescue_button, *error_button, *region_button, *zoom_hint, *obstruction, *bring_button,
        *viewpoints;
    GtkLabel *crash_label, *error_label, *probe, *zoom, *caption, *obstruction_label;
    GtkSpinner *spinner;

    GtkWidget *overlay_buttons[PAIL_OVERLAY_COUNT];
    PailLegend legend;
    guint view_idle;
};

G_DEFINE_FINAL_TYPE(PailPictureView, pail_picture_view, ADW_TYPE_BIN)

static void draw_legend(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cairo, G_GNUC_UNUSED int width,
                        G_GNUC_UNUSED int height, void *data)
{
    pail_legend_draw(&PAIL_PICTURE_VIEW(data)->legend, cairo);
}

static void update_legend(PailPictureView *self, const PailViewPicture *picture)
{
    PailLegend legend;
    bool shown = picture && pail_overlay_legend(picture, pail_canvas_options(self->canvas), &legend);
    gtk_widget_set_visible(GTK_WIDGET(self->legend_area), shown);
    if (!shown)
        return;
    g_autofree char *text = pail_legend_text(&legend);
    g_autofree char *old_text = pail_legend_text(&self->legend);
    if (g_str_equal(text, old_text))
        return;

    int width, height;
    self->legend = legend;
    pail_legend_measure(&legend, &width, &height);
    gtk_drawing_area_set_content_width(self->legend_area, width);
    gtk_drawing_area_set_content_height(self->legend_area, height);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->legend_area), GTK_ACCESSIBLE_PROPERTY_LABEL, text,
                                   -1);
    gtk_widget_queue_draw(GTK_WIDGET(self->legend_area));
}

static void update_probe(PailPictureView *self)
{
    PailDocument *document = pail_canvas_document(self->canvas);
    const PailViewPicture *picture = pail_document_picture(document);
    int x, y;
    bool placed =
        pail_canvas_pointer_pixel(self->canvas, &x, &y) || pail_document_selection(document, &x, &y);
    g_autofree char *values =
        picture && placed ? pail_image_layer_probe(picture, pail_canvas_options(self->canvas)->layer, x, y)
                          : NULL;
    g_autofree char *text = values ? g_strdup_printf("%d, %d    %s", x, y, values) : g_strdup("");
    gtk_label_set_label(self->probe, text);
}

static void update_view(void *data)
{
    PailPictureView *self = data;
    PailDocument *document = pail_canvas_document(self->canvas);
    double zoom = pail_canvas_zoom(self->canvas);
    g_autofree char *text = pail_format_share(zoom);
    self->view_idle = 0;
    gtk_label_set_label(self->zoom, text);
    gtk_widget_set_visible(self->zoom_hint,
                           pail_canvas_options(self->canvas)->overlay == PAIL_OVERLAY_SAMPLES &&
                               pail_document_can_inspect(document) &&
                               zoom < pail_overlay_sample_zoom(pail_document_picture(document)));
    update_probe(self);
}

/* Deferred, since the view also changes during layout, when GTK forbids changing a label. */
static void on_view_changed(PailPictureView *self)
{
    if (!self->view_idle)
        self->view_idle = g_timeout_add_once(0, update_view, self);
}

static void update_crash(PailPictureView *self, PailDocument *document)
{
    const char *crash = pail_document_crash(document);
    gtk_widget_set_visible(self->crash, crash != NULL);
    if (!crash)
        return;
    bool is_unsaved = pail_scene_editor_is_unsaved(pail_document_editor(document));
    g_autofree char *text =
        is_unsaved ? g_strconcat(crash, "\n", _("Your edits are still here"), NULL) : NULL;
    gtk_label_set_label(self->crash_label, text ? text : crash);
    gtk_widget_set_visible(self->rescue_button, is_unsaved);
}

static void update_error(PailPictureView *self, PailDocument *document)
{
    const PailDiagnostic *error = pail_message_log_first_error(pail_document_messages(document));
    if (error && g_strcmp0(error->message, pail_document_crash(document)) == 0)
        error = NULL;
    gtk_widget_set_visible(self->error_button, error != NULL);
    if (!error)
        return;
    g_autofree char *place = pail_diagnostic_place(error);
    g_autofree char *text = g_strconcat(place, *place ? ": " : "", error->message, NULL);
    gtk_label_set_label(self->error_label, text);
}

static void update_editing(PailPictureView *self, PailDocument *document)
{
    PailSceneEditor *editor = pail_document_editor(document);
    g_autofree char *caption = pail_caption(document);
    gtk_label_set_label(self->caption, caption);
    gtk_widget_set_visible(GTK_WIDGET(self->caption), *caption != '\0');
    const PailViewOptions *options = pail_canvas_options(self->canvas);
    bool is_editing =
        options->edit_lights || options->edit_objects || options->viewpoint != PAIL_VIEWPOINT_CAMERA;
    gtk_widget_set_visible(self->viewpoints, is_editing && pail_scene_editor_is_ready(editor));

    const PailObstruction *obstruction = options->edit_lights ? pail_document_obstruction(document) : NULL;
    gtk_widget_set_visible(self->obstruction, obstruction != NULL);
    if (!obstruction)
        return;
    const PailLightInfo *light = pail_scene_editor_selected(editor);
    g_autofree char *text = g_strdup_printf(_("“%s” is behind “%s”"), light->name, obstruction->object);
    pail_label_set_bytes(self->obstruction_label, text);
    gtk_widget_set_visible(self->bring_button, !light->distant);
}

static void update(PailPictureView *self)
{
    PailDocument *document = pail_canvas_document(self->canvas);
    const PailViewPicture *picture = pail_document_picture(document);
    const PailViewPicture *running = pail_document_picture_in_progress(document);
    if (!running && picture && picture->state == PAIL_PICTURE_RENDERING)
        running = picture;
    bool waiting = pail_document_is_rendering(document) && !picture;

    gtk_widget_set_visible(GTK_WIDGET(self->progress), running && running->records->len > 0);
    gtk_progress_bar_set_fraction(self->progress, running ? pail_picture_progress(running) : 0);
    gtk_widget_set_visible(GTK_WIDGET(self->spinner), waiting);
    gtk_spinner_set_spinning(self->spinner, waiting);
    gtk_widget_set_visible(self->region_button, !pail_rect_is_empty(pail_document_region(document)));
    for (int kind = PAIL_OVERLAY_NONE + 1; kind < PAIL_OVERLAY_COUNT; kind++)
        gtk_widget_set_sensitive(self->overlay_buttons[kind],
                                 picture && pail_overlay_is_offered(kind, picture));
    update_crash(self, document);
    update_error(self, document);
    update_editing(self, document);
    update_legend(self, picture);
    on_view_changed(self);
}

void pail_picture_view_attach(PailPictureView *view, PailDocument *document)
{
    pail_canvas_attach(view->canvas, document);
    pail_add_navigate_tool(view->canvas);
    pail_add_path_tool(view->canvas);
    pail_add_objects_tool(view->canvas);
    pail_add_lights_tool(view->canvas);
    pail_add_dome_tool(view->canvas);
    pail_add_wipe_tool(view->canvas);
    pail_add_region_tool(view->canvas);
    pail_add_camera_tool(view->canvas);
    g_signal_connect_object(document, "changed", G_CALLBACK(update), view, G_CONNECT_SWAPPED);
    g_signal_connect_object(pail_document_settings(document), "notify", G_CALLBACK(update), view,
                            G_CONNECT_SWAPPED);
}

PailCanvas *pail_picture_view_canvas(PailPictureView *view)
{
    return view->canvas;
}

static void dispose(GObject *object)
{
    PailPictureView *self = PAIL_PICTURE_VIEW(object);
    G_OBJECT_CLASS(pail_picture_view_parent_class)->dispose(object);
    g_clear_handle_id(&self->view_idle, g_source_remove);
}

static void pail_picture_view_class_init(PailPictureViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(PAIL_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("picture_view.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, canvas);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, overlay_switcher);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, legend_area);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, progress);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, crash);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, crash_label);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, rescue_button);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, error_button);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, error_label);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, region_button);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, zoom_hint);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, probe);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, zoom);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, spinner);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, caption);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, obstruction);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, obstruction_label);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, bring_button);
    gtk_widget_class_bind_template_child(widget_class, PailPictureView, viewpoints);
    gtk_widget_class_bind_template_callback(widget_class, on_view_changed);
    gtk_widget_class_bind_template_callback(widget_class, update_probe);
}

static void pail_picture_view_init(PailPictureView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_drawing_area_set_draw_func(self->legend_area, draw_legend, self, NULL);
    for (int kind = 0; kind < PAIL_OVERLAY_COUNT; kind++) {
        GtkWidget *button = gtk_toggle_button_new_with_label(pail_overlay_label(kind));
        gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", pail_overlay_nick(kind));
        gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "win.overlay");
        gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))), PANGO_ELLIPSIZE_END);
        gtk_widget_set_tooltip_text(button, pail_overlay_description(kind));
        gtk_widget_set_focus_on_click(button, FALSE);
        gtk_widget_add_css_class(button, "flat");
        gtk_box_append(self->overlay_switcher, button);
        self->overlay_buttons[kind] = button;
    }
}
