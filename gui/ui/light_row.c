/* Rows are recycled, so a row knows its light only by handle, or its group by name. */
#include "ui/light_row.h"

#include "model/commands.h"
#include "ui/panel.h"
#include "ui/resources.h"

enum { GROUP_INDENT = 12 };

struct _PailLightRow { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
    GtkLabel *name, *shader;
    GtkWidget *stale_mark, *dimmer, *brighter;
    GtkToggleButton *solo, *mute;

    PailSceneEditor *editor;
    const char *handle;
    bool is_group;
};

G_DEFINE_FINAL_TYPE(PailLightRow, pail_light_row, GTK_TYPE_BOX)

static void update_light(PailLightRow *self, const PailLightInfo *light)
{
    pail_label_set_bytes(self->name, light->name);
    pail_label_set_bytes(self->shader, g_str_equal(light->name, light->shader) ? "" : light->shader);
    gtk_widget_set_opacity(GTK_WIDGET(self->name), pail_scene_editor_is_dark(self->editor, light) ? 0.45 : 1);
    gtk_widget_set_margin_start(GTK_WIDGET(self),
                                *pail_scene_editor_group(self->editor, light) ? GROUP_INDENT : 0);
    gtk_widget_set_visible(self->stale_mark, pail_light_map_is_stale(self->editor, light));
    gtk_toggle_button_set_active(self->solo, pail_scene_editor_edits(self->editor)->solo == light->handle);
    gtk_toggle_button_set_active(self->mute, light->muted);
}

static void update_group(PailLightRow *self)
{
    pail_label_set_bytes(self->name, self->handle);
    gtk_label_set_label(self->shader, "");
    gtk_widget_set_opacity(GTK_WIDGET(self->name), 1);
    gtk_widget_set_margin_start(GTK_WIDGET(self), 0);
    gtk_widget_set_visible(self->stale_mark, FALSE);
    gtk_toggle_button_set_active(self->mute, pail_group_is_muted(self->editor, self->handle));
}

static void update(PailLightRow *self)
{
    const PailLightInfo *light = pail_rig_find(pail_scene_editor_lights(self->editor), self->handle);
    if (self->is_group)
        update_group(self);
    else if (light)
        update_light(self, light);
}

static void on_step_clicked(PailLightRow *self, GtkWidget *button)
{
    pail_command_brighten_group(self->editor, self->handle, button == self->brighter ? 0.5 : -0.5);
}

static void on_solo_clicked(PailLightRow *self)
{
    pail_command_toggle_solo(self->editor, self->handle);
}

static void on_mute_clicked(PailLightRow *self)
{
    (self->is_group ? pail_command_toggle_group_mute : pail_command_toggle_mute)(self->editor, self->handle);
}

PailLightRow *pail_light_row_new(PailDocument *document)
{
    PailLightRow *self = g_object_new(PAIL_TYPE_LIGHT_ROW, NULL);
    self->editor = pail_document_editor(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    return self;
}

void pail_light_row_show(PailLightRow *row, const char *name, bool is_group)
{
    row->handle = name;
    row->is_group = is_group;
    gtk_widget_set_visible(row->dimmer, is_group);
    gtk_widget_set_visible(row->brighter, is_group);
    gtk_widget_set_visible(GTK_WIDGET(row->solo), !is_group);
    pail_widget_set_css_class(GTK_WIDGET(row), "group", is_group);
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
    gtk_widget_class_bind_template_child(widget_class, PailLightRow, dimmer);
    gtk_widget_class_bind_template_child(widget_class, PailLightRow, brighter);
    gtk_widget_class_bind_template_callback(widget_class, on_step_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_solo_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_mute_clicked);
}

static void pail_light_row_init(PailLightRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
