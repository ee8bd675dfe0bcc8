/* Rows are recycled, so a row knows its light only by handle. */
#include "ui/light_row.h"

#include "model/commands.h"
#include "ui/resources.h"

struct _PailLightRow { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
    GtkLabel *name, *shader;
    GtkWidget *stale_mark;
    GtkToggleButton *solo, *mute;

    PailLightEditor *editor;
    const char *handle;
};

G_DEFINE_FINAL_TYPE(PailLightRow, pail_light_row, GTK_TYPE_BOX)

static void set_text(GtkLabel *label, const char *bytes)
{
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    gtk_label_set_label(label, text);
}

static void update(PailLightRow *self)
{
    const PailLightInfo *light = pail_rig_find(pail_light_editor_lights(self->editor), self->handle);
    const char *solo = pail_light_editor_edits(self->editor)->solo;
    if (!light)
        return;
    set_text(self->name, light->name);
    set_text(self->shader, light->shader);
    gtk_widget_set_opacity(GTK_WIDGET(self->name), pail_light_editor_is_dark(self->editor, light) ? 0.45 : 1);
    gtk_widget_set_visible(self->stale_mark, pail_light_map_is_stale(self->editor, light));
    gtk_toggle_button_set_active(self->solo, solo == light->handle);
    gtk_toggle_button_set_active(self->mute, light->muted);
}

static void on_solo_clicked(PailLightRow *self)
{
    pail_command_toggle_solo(self->editor, self->handle);
}

static void on_mute_clicked(PailLightRow *self)
{
    pail_command_toggle_mute(self->editor, self->handle);
}

PailLightRow *pail_light_row_new(PailDocument *document)
{
    PailLightRow *self = g_object_new(PAIL_TYPE_LIGHT_ROW, NULL);
    self->editor = pail_document_editor(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    return self;
}

void pail_light_row_show(PailLightRow *row, const char *handle)
{
    row->handle = handle;
    update(row);
}

static void pail_light_row_class_init(PailLightRowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("light_row.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailLightRow, name);
    gtk_widget_class_bind_template_child(widget_class, PailLightRow, shader);
    gtk_widget_class_bind_template_child(widget_class, PailLightRow, stale_mark);
    gtk_widget_class_bind_template_child(widget_class, PailLightRow, solo);
    gtk_widget_class_bind_template_child(widget_class, PailLightRow, mute);
    gtk_widget_class_bind_template_callback(widget_class, on_solo_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_mute_clicked);
}

static void pail_light_row_init(PailLightRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
