/* The page that lists the objects, and has the controls of the selected one. */
#include "ui/panels.h"

#include <string.h>

#include "base/const.h"
#include "ui/field_list.h"
#include "ui/object_row.h"
#include "ui/resources.h"

struct _PailObjectsPanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkStack *stack;
    GtkEditable *search;
    GtkListView *list;
    GtkStringList *names;
    GtkSingleSelection *selection;
    GtkWidget *list_card, *heading_box, *assembly_button, *hint, *medium_heading, *links_heading;
    GtkLabel *heading;
    PailFieldList *slot, *material, *medium, *placement, *links;

    /* What the list was made from: */
    PailObjectList *objects;
    guint unlisted_count;
    GPtrArray *listed; /* the names that match the search, interned */
    bool refreshing;   /* the widgets are changing, but not by the user */
};

G_DEFINE_FINAL_TYPE(PailObjectsPanel, pail_objects_panel, PAIL_TYPE_PANEL)

static PailSceneEditor *editor_of(PailObjectsPanel *self)
{
    return pail_panel_editor(PAIL_PANEL(self));
}

/* ---- The list */

static void on_setup(PailObjectsPanel *self, GtkListItem *item)
{
    gtk_list_item_set_child(item, GTK_WIDGET(pail_object_row_new(pail_panel_document(PAIL_PANEL(self)))));
}

static void on_bind(G_GNUC_UNUSED PailObjectsPanel *self, GtkListItem *item)
{
    const char *name = gtk_string_object_get_string(gtk_list_item_get_item(item));
    pail_object_row_show(PAIL_OBJECT_ROW(gtk_list_item_get_child(item)), g_intern_string(name));
}

static void on_selected(PailObjectsPanel *self)
{
    GtkStringObject *item = gtk_single_selection_get_selected_item(self->selection);
    if (item && !self->refreshing)
        pail_scene_editor_select_object(editor_of(self), gtk_string_object_get_string(item));
}

static char *fold(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1),
                    *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
    return g_utf8_casefold(normal, -1);
}

static void list_if_matching(PailObjectsPanel *self, const char *name, const char *wanted)
{
    g_autofree char *folded = *wanted ? fold(name) : NULL;
    if (!folded || strstr(folded, wanted))
        g_ptr_array_add(self->listed, pail_unconst(name));
}

static void fill_list(PailObjectsPanel *self, const GPtrArray *unlisted)
{
    g_autofree char *wanted = g_strstrip(fold(gtk_editable_get_text(self->search)));
    guint old_count = self->listed->len;
    pail_object_list_set(&self->objects, pail_scene_editor_lists(editor_of(self))->objects);
    self->unlisted_count = unlisted->len;
    g_ptr_array_set_size(self->listed, 0);
    for (int i = 0; i < pail_object_list_count(self->objects); i++) {
        const PailObjectInfo *object = self->objects->objects->pdata[i];
        list_if_matching(self, object->name, wanted);
    }
    for (guint i = 0; i < unlisted->len; i++)
        list_if_matching(self, unlisted->pdata[i], wanted);
    gtk_string_list_splice(self->names, 0, old_count, (const char *const *)self->listed->pdata);
    gtk_widget_set_visible(self->list_card, self->listed->len > 0);
}

/* ---- The page */

static void refresh_with(PailObjectsPanel *self, bool refills)
{
    PailSceneEditor *editor = editor_of(self);
    PailDocument *document = pail_panel_document(PAIL_PANEL(self));
    if (self->refreshing)
        return;
    self->refreshing = true;
    pail_panel_show_readiness(PAIL_PANEL(self), self->stack);
    g_autoptr(GPtrArray) unlisted = pail_scene_editor_unlisted_objects(editor);
    if (refills || self->objects != pail_scene_editor_lists(editor)->objects ||
        self->unlisted_count != unlisted->len)
        fill_list(self, unlisted);
    const char *name = pail_scene_editor_selected_object(editor);
    guint position;
    pail_list_view_select(
        self->list, g_ptr_array_find(self->listed, name, &position) ? position : GTK_INVALID_LIST_POSITION);

    pail_label_set_bytes(self->heading, name ? name : "");
    gtk_widget_set_visible(self->heading_box, name != NULL);
    gtk_widget_set_visible(self->hint, !name);
    gtk_widget_set_visible(self->assembly_button, name && pail_scene_editor_object(editor, name)->assembly);
    pail_field_list_show(self->slot, document, &pail_slot_sheet, name);
    pail_field_list_show(self->material, document, &pail_material_sheet,
                         pail_scene_editor_selected_material(editor));
    pail_field_list_show(self->medium, document, &pail_medium_sheet,
                         pail_scene_editor_selected_material(editor));
    gtk_widget_set_visible(self->medium_heading, gtk_widget_get_visible(GTK_WIDGET(self->medium)));
    pail_field_list_show(self->placement, document, &pail_placement_sheet, name);
    pail_field_list_show(self->links, document, &pail_links_sheet, name);
    gtk_widget_set_visible(self->links_heading, gtk_widget_get_visible(GTK_WIDGET(self->links)));
    self->refreshing = false;
}

static void refresh(PailPanel *panel)
{
    refresh_with(PAIL_OBJECTS_PANEL(panel), false);
}

static void on_search_changed(PailObjectsPanel *self)
{
    refresh_with(self, true);
}

static void on_search_stopped(PailObjectsPanel *self)
{
    gtk_widget_activate_action(GTK_WIDGET(self), "win.focus-picture", NULL);
}

static void on_search_activated(PailObjectsPanel *self)
{
    refresh_with(self, true);
    if (self->listed->len == 0)
        return;
    pail_scene_editor_select_object(editor_of(self), self->listed->pdata[0]);
    on_search_stopped(self);
}

static void on_assembly_clicked(PailObjectsPanel *self)
{
    PailSceneEditor *editor = editor_of(self);
    pail_scene_editor_select_object(
        editor, pail_scene_editor_object(editor, pail_scene_editor_selected_object(editor))->assembly);
}

void pail_objects_panel_focus_search(PailObjectsPanel *panel)
{
    gtk_widget_grab_focus(GTK_WIDGET(panel->search));
}

static void finalize(GObject *object)
{
    pail_object_list_set(&PAIL_OBJECTS_PANEL(object)->objects, NULL);
    g_ptr_array_unref(PAIL_OBJECTS_PANEL(object)->listed);
    G_OBJECT_CLASS(pail_objects_panel_parent_class)->finalize(object);
}

static void pail_objects_panel_class_init(PailObjectsPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    g_type_ensure(PAIL_TYPE_FIELD_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("objects_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, stack);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, search);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, list);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, names);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, selection);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, list_card);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, heading_box);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, assembly_button);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, hint);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, links_heading);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, heading);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, slot);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, material);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, medium_heading);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, medium);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, placement);
    gtk_widget_class_bind_template_child(widget_class, PailObjectsPanel, links);
    gtk_widget_class_bind_template_callback(widget_class, on_setup);
    gtk_widget_class_bind_template_callback(widget_class, on_bind);
    gtk_widget_class_bind_template_callback(widget_class, on_selected);
    gtk_widget_class_bind_template_callback(widget_class, on_search_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_search_stopped);
    gtk_widget_class_bind_template_callback(widget_class, on_search_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_assembly_clicked);
}

static void pail_objects_panel_init(PailObjectsPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->listed = g_ptr_array_new_null_terminated(1, NULL, TRUE);
}
