/* A row is given another snapshot when the list changes, so it knows its own only by name. */
#include "ui/snapshot_row.h"

#include "model/shot_commands.h"
#include "ui/panel.h"
#include "ui/resources.h"

struct _PailSnapshotRow { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkListBoxRow parent;
    GtkEditable *entry;
    GtkWidget *restore, *reference, *remove;

    PailDocument *document;
    const char *name;
};

G_DEFINE_FINAL_TYPE(PailSnapshotRow, pail_snapshot_row, GTK_TYPE_LIST_BOX_ROW)

static void show_name(PailSnapshotRow *self)
{
    g_autofree char *text = g_utf8_make_valid(self->name, -1);
    gtk_editable_set_text(self->entry, text);
}

static void on_renamed(PailSnapshotRow *self)
{
    g_autofree char *shown = g_utf8_make_valid(self->name, -1),
                    *typed = g_strdup(gtk_editable_get_text(self->entry));
    if (g_str_equal(typed, shown))
        return;
    show_name(self);
    pail_command_rename_snapshot(pail_document_editor(self->document), self->name, g_strstrip(typed));
}

static gboolean on_key(PailSnapshotRow *self, guint key)
{
    if (key == GDK_KEY_Escape)
        show_name(self);
    return FALSE;
}

static void on_restore(PailSnapshotRow *self)
{
    pail_command_restore_snapshot(pail_document_editor(self->document), self->name);
}

static void on_compare(PailSnapshotRow *self)
{
    const PailViewPicture *picture = pail_document_snapshot_picture(self->document, self->name);
    if (picture)
        gtk_widget_activate_action(GTK_WIDGET(self), "win.toggle-reference", "u", picture->number);
}

static void on_remove(PailSnapshotRow *self)
{
    pail_command_delete_snapshot(pail_document_editor(self->document), self->name);
}

PailSnapshotRow *pail_snapshot_row_new(PailDocument *document)
{
    PailSnapshotRow *self = g_object_new(PAIL_TYPE_SNAPSHOT_ROW, NULL);
    self->document = document;
    return self;
}

void pail_snapshot_row_show(PailSnapshotRow *row, const char *name)
{
    PailSceneEditor *editor = pail_document_editor(row->document);
    const PailViewPicture *picture = pail_document_snapshot_picture(row->document, name);
    if (name != row->name) {
        row->name = name;
        show_name(row);
    }
    bool is_reference = picture && picture == pail_document_history(row->document)->reference;
    gtk_editable_set_editable(row->entry, pail_snapshot_is_own(editor, name));
    gtk_widget_set_sensitive(row->remove, pail_snapshot_is_own(editor, name));
    gtk_widget_set_sensitive(row->restore, !pail_snapshot_is_current(editor, name));
    gtk_widget_set_sensitive(row->reference, picture != NULL);
    pail_widget_set_css_class(row->reference, "suggested-action", is_reference);
}

static void pail_snapshot_row_class_init(PailSnapshotRowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("snapshot_row.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailSnapshotRow, entry);
    gtk_widget_class_bind_template_child(widget_class, PailSnapshotRow, restore);
    gtk_widget_class_bind_template_child(widget_class, PailSnapshotRow, reference);
    gtk_widget_class_bind_template_child(widget_class, PailSnapshotRow, remove);
    gtk_widget_class_bind_template_callback(widget_class, on_renamed);
    gtk_widget_class_bind_template_callback(widget_class, on_restore);
    gtk_widget_class_bind_template_callback(widget_class, on_compare);
    gtk_widget_class_bind_template_callback(widget_class, on_remove);
}

static void pail_snapshot_row_init(PailSnapshotRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkEventController *focus = gtk_event_controller_focus_new(), *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_renamed), self);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(GTK_WIDGET(self->entry), focus);
    gtk_widget_add_controller(GTK_WIDGET(self->entry), keys);
}
