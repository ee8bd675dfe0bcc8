/* The page that lists the lights by their groups, and has the controls of the selected one. */
#include "ui/panels.h"

#include "model/commands.h"
#include "ui/field_list.h"
#include "ui/light_row.h"
#include "ui/resources.h"

/* An item of the list is one of these and then a handle or a group. */
enum { LIGHT_MARK = 'L', GROUP_MARK = 'G' };

struct _PailLightsPanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkStack *stack;
    GtkListView *list;
    GtkStringList *names;
    GtkSingleSelection *selection;
    GtkWidget *list_card, *stale_notice, *hint;
    GtkLabel *heading;
    PailFieldList *fields;
    bool refreshing; /* the widgets are changing, but not by the user */
};

G_DEFINE_FINAL_TYPE(PailLightsPanel, pail_lights_panel, PAIL_TYPE_PANEL)

static void on_setup(PailLightsPanel *self, GtkListItem *item)
{
    gtk_list_item_set_child(item, GTK_WIDGET(pail_light_row_new(pail_panel_document(PAIL_PANEL(self)))));
}

static void on_bind(G_GNUC_UNUSED PailLightsPanel *self, GtkListItem *item)
{
    const char *name = gtk_string_object_get_string(gtk_list_item_get_item(item));
    gtk_list_item_set_selectable(item, *name == LIGHT_MARK);
    pail_light_row_show(PAIL_LIGHT_ROW(gtk_list_item_get_child(item)), g_intern_string(name + 1),
                        *name == GROUP_MARK);
}

static void on_selected(PailLightsPanel *self)
{
    GtkStringObject *item = gtk_single_selection_get_selected_item(self->selection);
    if (item && !self->refreshing && *gtk_string_object_get_string(item) == LIGHT_MARK)
        pail_scene_editor_select(pail_panel_editor(PAIL_PANEL(self)), gtk_string_object_get_string(item) + 1);
}

static void refresh_list(PailLightsPanel *self, PailSceneEditor *editor)
{
    g_autoptr(GPtrArray) lights = pail_lights_by_group(editor),
                         names = g_ptr_array_new_with_free_func(g_free);
    const PailLightInfo *selected = pail_scene_editor_selected(editor);
    guint position = GTK_INVALID_LIST_POSITION;
    const char *last_group = "";
    for (guint i = 0; i < lights->len; i++) {
        const PailLightInfo *light = lights->pdata[i];
        const char *group = pail_scene_editor_group(editor, light);
        if (!g_str_equal(group, last_group))
            g_ptr_array_add(names, g_strdup_printf("%c%s", GROUP_MARK, last_group = group));
        position = light == selected ? names->len : position;
        g_ptr_array_add(names, g_strdup_printf("%c%s", LIGHT_MARK, light->handle));
    }
    guint count = names->len, old_count = g_list_model_get_n_items(G_LIST_MODEL(self->names)), kept = 0;
    while (kept < MIN(count, old_count) &&
           g_str_equal(names->pdata[kept], gtk_string_list_get_string(self->names, kept)))
        kept++;
    g_ptr_array_add(names, NULL);
    if (kept < MAX(count, old_count))
        gtk_string_list_splice(self->names, kept, old_count - kept, (const char *const *)names->pdata + kept);
    gtk_widget_set_visible(self->list_card, count > 0);
    pail_list_view_select(self->list, position);
}

static void refresh(PailPanel *panel)
{
    PailLightsPanel *self = PAIL_LIGHTS_PANEL(panel);
    PailSceneEditor *editor = pail_panel_editor(panel);
    if (self->refreshing)
        return;
    self->refreshing = true;
    pail_panel_show_readiness(panel, self->stack);
    const PailLightInfo *light = pail_scene_editor_selected(editor);
    pail_field_list_show(self->fields, pail_panel_document(panel), &pail_light_sheet,
                         light ? light->handle : NULL);
    refresh_list(self, editor);

    PailLightPose pose;
    light =
        pail_scene_editor_selected(editor); /* removing a field commits its text, which may edit the lights */
    pail_label_set_bytes(self->heading, light ? light->name : "");
    gtk_widget_set_visible(self->stale_notice, light && pail_light_map_is_stale(editor, light));
    gtk_widget_set_visible(self->hint, light && pail_light_pose(light, &pose));
    self->refreshing = false;
}

void pail_lights_panel_focus_list(PailLightsPanel *panel)
{
    GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(panel->list));
    while (row && !(gtk_widget_get_state_flags(row) & GTK_STATE_FLAG_SELECTED))
        row = gtk_widget_get_next_sibling(row);
    gtk_widget_grab_focus(row ? row : GTK_WIDGET(panel->list));
}

static void pail_lights_panel_class_init(PailLightsPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    g_type_ensure(PAIL_TYPE_FIELD_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("lights_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, stack);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, list);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, names);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, selection);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, list_card);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, stale_notice);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, hint);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, heading);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, fields);
    gtk_widget_class_bind_template_callback(widget_class, on_setup);
    gtk_widget_class_bind_template_callback(widget_class, on_bind);
    gtk_widget_class_bind_template_callback(widget_class, on_selected);
}

static void pail_lights_panel_init(PailLightsPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
