/* The page of the lens, the world's medium, the picture's size and its quality, and of the size and quality
 * of previews. */
#include "ui/panels.h"

#include "ui/field_list.h"
#include "ui/resources.h"

struct _PailCameraPanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkStack *stack;
    PailFieldList *lens, *haze, *quality;
    GtkWidget *haze_hint;
    GtkDropDown *preview_size, *preview_quality;
};

G_DEFINE_FINAL_TYPE(PailCameraPanel, pail_camera_panel, PAIL_TYPE_PANEL)

static void refresh(PailPanel *panel)
{
    PailCameraPanel *self = PAIL_CAMERA_PANEL(panel);
    const char *subject = pail_panel_show_readiness(panel, self->stack) ? g_intern_static_string("") : NULL;
    pail_field_list_show(self->lens, pail_panel_document(panel), &pail_lens_sheet, subject);
    pail_field_list_show(self->haze, pail_panel_document(panel), &pail_haze_sheet, subject);
    gtk_widget_set_visible(self->haze_hint,
                           subject && pail_sheet_find(&pail_haze_sheet,
                                                      pail_document_editor(pail_panel_document(panel)),
                                                      subject, "density", &(PailField){0}));
    pail_field_list_show(self->quality, pail_panel_document(panel), &pail_quality_sheet, subject);
}

static void attach(PailPanel *panel)
{
    pail_panel_bind(panel, "preview-size", PAIL_CAMERA_PANEL(panel)->preview_size, "selected");
    pail_panel_bind(panel, "preview-quality", PAIL_CAMERA_PANEL(panel)->preview_quality, "selected");
}

static void pail_camera_panel_class_init(PailCameraPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    PAIL_PANEL_CLASS(class)->attach = attach;
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    g_type_ensure(PAIL_TYPE_FIELD_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("camera_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailCameraPanel, stack);
    gtk_widget_class_bind_template_child(widget_class, PailCameraPanel, lens);
    gtk_widget_class_bind_template_child(widget_class, PailCameraPanel, haze);
    gtk_widget_class_bind_template_child(widget_class, PailCameraPanel, haze_hint);
    gtk_widget_class_bind_template_child(widget_class, PailCameraPanel, quality);
    gtk_widget_class_bind_template_child(widget_class, PailCameraPanel, preview_size);
    gtk_widget_class_bind_template_child(widget_class, PailCameraPanel, preview_quality);
}

static void pail_camera_panel_init(PailCameraPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
