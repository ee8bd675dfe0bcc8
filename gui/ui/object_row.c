/* Rows are recycled, so a row knows its object only by name. */
#include "ui/object_row.h"

#include "model/object_commands.h"
#include "ui/panel.h"
#include "ui/resources.h"

struct _PailObjectRow { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
    GtkLabel *name, *shader;
    GtkButton *eye;

    PailSceneEditor *editor;
    const char *object;
};

G_DEFINE_FINAL_TYPE(PailObjectRow, pail_object_row, GTK_TYPE_BOX)

static void update(PailObjectRow *self)
{
    if (!self->object)
        return;
    PailProperty surface = {PAIL_PROPERTY_SURFACE, self->object, .name = "Surface"};
    bool is_hidden = pail_object_is_hidden(self->editor, self->object);
    const char *icon = is_hidden ? "view-conceal-symbolic" : "view-reveal-symbolic";
    pail_label_set_bytes(self->name, self->object);
    pail_label_set_bytes(self->shader, pail_scene_editor_read(self->editor, &surface) ? surface.text : "");
    gtk_widget_set_opacity(GTK_WIDGET(self->name), is_hidden ? 0.45 : 1);
    if (g_strcmp0(gtk_button_get_icon_name(self->eye), icon) != 0)
        gtk_button_set_icon_name(self->eye, icon);
}

static void on_eye_clicked(PailObjectRow *self)
{
    pail_command_toggle_hidden(self->editor, self->object);
}

PailObjectRow *pail_object_row_new(PailDocument *document)
{
    PailObjectRow *self = g_object_new(PAIL_TYPE_OBJECT_ROW, NULL);
    self->editor = pail_document_editor(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    return self;
}

void pail_object_row_show(PailObjectRow *row, const char *name)
{
    row->object = name;
    update(row);
}

static void pail_object_row_class_init(PailObjectRowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("object_row.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailObjectRow, name);
    gtk_widget_class_bind_template_child(widget_class, PailObjectRow, shader);
    gtk_widget_class_bind_template_child(widget_class, PailObjectRow, eye);
    gtk_widget_class_bind_template_callback(widget_class, on_eye_clicked);
}

static void pail_object_row_init(PailObjectRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
