/* The page that lists the lights and has the controls of the selected one. */
#include "ui/panels.h"

#include "model/commands.h"
#include "ui/light_row.h"
#include "ui/parameter_row.h"
#include "ui/resources.h"

struct _PailLightsPanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkStack *stack;
    GtkStringList *names;
    GtkSingleSelection *selection;
    GtkWidget *list_card, *light_box, *stale_notice, *hint, *camera_hint;
    GtkLabel *heading;
    GtkSwitch *shadows;
    GtkListBox *parameters;

    PailRig *shown;     /* that the list was made for */
    const char *handle; /* that the controls were made for */
    bool refreshing;    /* the widgets are changing, but not by the user */
};

G_DEFINE_FINAL_TYPE(PailLightsPanel, pail_lights_panel, PAIL_TYPE_PANEL)

static PailLightEditor *editor_of(PailLightsPanel *self)
{
    return pail_document_editor(pail_panel_document(PAIL_PANEL(self)));
}

/* ---- The list */

static void on_setup(PailLightsPanel *self, GtkListItem *item)
{
    gtk_list_item_set_child(item, GTK_WIDGET(pail_light_row_new(pail_panel_document(PAIL_PANEL(self)))));
}

static void on_bind(G_GNUC_UNUSED PailLightsPanel *self, GtkListItem *item)
{
    const char *handle = gtk_string_object_get_string(gtk_list_item_get_item(item));
    pail_light_row_show(PAIL_LIGHT_ROW(gtk_list_item_get_child(item)), g_intern_string(handle));
}

static void on_selected(PailLightsPanel *self)
{
    GtkStringObject *item = gtk_single_selection_get_selected_item(self->selection);
    if (item && !self->refreshing)
        pail_light_editor_select(editor_of(self), gtk_string_object_get_string(item));
}

static void refresh_list(PailLightsPanel *self, const PailRig *lights, const PailLightInfo *selected)
{
    int count = pail_rig_count(lights), old_count = pail_rig_count(self->shown), kept = 0;
    while (kept < MIN(count, old_count) &&
           pail_rig_light(lights, kept)->handle == pail_rig_light(self->shown, kept)->handle)
        kept++;
    g_autofree const char **added = g_new0(const char *, count - kept + 1);
    for (int i = kept; i < count; i++)
        added[i - kept] = pail_rig_light(lights, i)->handle;
    if (kept < MAX(count, old_count))
        gtk_string_list_splice(self->names, kept, old_count - kept, added);
    gtk_widget_set_visible(self->list_card, count > 0);
    if (!selected)
        return;
    guint position = selected - pail_rig_light(lights, 0);
    gtk_single_selection_set_selected(self->selection, position);
}

/* ---- The selected light */

static void on_shadows_switched(PailLightsPanel *self)
{
    if (!self->refreshing)
        pail_command_set_shadows(editor_of(self), self->handle, gtk_switch_get_active(self->shadows));
}

static bool has_same_controls(const PailLightInfo *light, const PailLightInfo *shown)
{
    return shown && light->handle == shown->handle && light->shader == shown->shader &&
           light->parameter_count == shown->parameter_count;
}

/* The first row is the shadows switch. */
static void rebuild_controls(PailLightsPanel *self, const PailLightInfo *light)
{
    GtkListBoxRow *row;
    while ((row = gtk_list_box_get_row_at_index(self->parameters, 1)))
        gtk_list_box_remove(self->parameters, GTK_WIDGET(row));
    for (int i = 0; i < light->parameter_count; i++) {
        PailParameterRow *added =
            pail_parameter_row_new(editor_of(self), light->handle, &light->parameters[i]);
        if (added)
            gtk_list_box_append(self->parameters, GTK_WIDGET(added));
    }
    self->handle = light->handle;
}

static void refresh_light(PailLightsPanel *self, const PailLightInfo *light)
{
    if (!has_same_controls(light, pail_rig_find(self->shown, self->handle)))
        rebuild_controls(self, light);
    GtkListBoxRow *row;
    for (int i = 1; (row = gtk_list_box_get_row_at_index(self->parameters, i)); i++)
        pail_parameter_row_update(PAIL_PARAMETER_ROW(row));

    PailLightPose pose;
    g_autofree char *name = g_utf8_make_valid(light->name, -1);
    gtk_label_set_label(self->heading, name);
    gtk_switch_set_active(self->shadows, pail_light_has_shadows(light));
    gtk_widget_set_visible(GTK_WIDGET(gtk_list_box_get_row_at_index(self->parameters, 0)),
                           !g_str_equal(light->shader, "ambientlight"));
    gtk_widget_set_visible(self->stale_notice, pail_light_map_is_stale(editor_of(self), light));
    gtk_widget_set_visible(self->hint, pail_light_pose(light, &pose) &&
                                           !pail_panel_options(PAIL_PANEL(self))->move_camera);
}

static const char *choose_page(PailDocument *document)
{
    if (pail_light_editor_is_ready(pail_document_editor(document)))
        return "lights";
    return pail_light_editor_is_known(pail_document_editor(document)) || !pail_document_scene(document)
               ? "none"
               : "waiting";
}

static void refresh(PailPanel *panel)
{
    PailLightsPanel *self = PAIL_LIGHTS_PANEL(panel);
    if (self->refreshing)
        return;
    g_autoptr(PailRig) lights = pail_rig_ref(pail_light_editor_lights(editor_of(self)));
    const PailLightInfo *selected = pail_light_editor_selected(editor_of(self));
    self->refreshing = true;
    gtk_stack_set_visible_child_name(self->stack, choose_page(pail_panel_document(panel)));
    gtk_widget_set_visible(self->light_box, selected != NULL);
    gtk_widget_set_visible(self->camera_hint, pail_panel_options(panel)->move_camera);
    refresh_list(self, lights, selected);
    if (selected)
        refresh_light(self, selected);
    pail_rig_set(&self->shown, lights);
    self->refreshing = false;
}

/* ---- The type */

static void finalize(GObject *object)
{
    pail_rig_set(&PAIL_LIGHTS_PANEL(object)->shown, NULL);
    G_OBJECT_CLASS(pail_lights_panel_parent_class)->finalize(object);
}

static void pail_lights_panel_class_init(PailLightsPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("lights_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, stack);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, names);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, selection);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, list_card);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, light_box);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, stale_notice);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, hint);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, camera_hint);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, heading);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, shadows);
    gtk_widget_class_bind_template_child(widget_class, PailLightsPanel, parameters);
    gtk_widget_class_bind_template_callback(widget_class, on_setup);
    gtk_widget_class_bind_template_callback(widget_class, on_bind);
    gtk_widget_class_bind_template_callback(widget_class, on_selected);
    gtk_widget_class_bind_template_callback(widget_class, on_shadows_switched);
}

static void pail_lights_panel_init(PailLightsPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
