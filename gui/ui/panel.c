/* The base of the side panel's pages. */
#include "ui/panel.h"

typedef struct {
    PailDocument *document;
} PailPanelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(PailPanel, pail_panel, ADW_TYPE_BIN)

static void refresh_if_mapped(PailPanel *self)
{
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        PAIL_PANEL_GET_CLASS(self)->refresh(self);
}

void pail_widget_ignore_wheel(GtkWidget *widget)
{
    g_autoptr(GListModel) controllers =
        GTK_IS_SCALE(widget) || GTK_IS_SPIN_BUTTON(widget) ? gtk_widget_observe_controllers(widget) : NULL;
    for (guint i = 0; controllers && i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GtkEventController) controller = g_list_model_get_item(controllers, i);
        if (GTK_IS_EVENT_CONTROLLER_SCROLL(controller))
            gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_NONE);
    }
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        pail_widget_ignore_wheel(child);
}

void pail_panel_attach(PailPanel *panel, PailDocument *document)
{
    PailPanelPrivate *private = pail_panel_get_instance_private(panel);
    private->document = g_object_ref(document);
    pail_widget_ignore_wheel(GTK_WIDGET(panel));
    if (PAIL_PANEL_GET_CLASS(panel)->attach)
        PAIL_PANEL_GET_CLASS(panel)->attach(panel);
    g_signal_connect_object(document, "changed", G_CALLBACK(refresh_if_mapped), panel, G_CONNECT_SWAPPED);
    g_signal_connect_object(pail_document_settings(document), "notify", G_CALLBACK(refresh_if_mapped), panel,
                            G_CONNECT_SWAPPED);
    g_signal_connect_after(panel, "map", G_CALLBACK(refresh_if_mapped), NULL);
}

PailDocument *pail_panel_document(PailPanel *panel)
{
    PailPanelPrivate *private = pail_panel_get_instance_private(panel);
    return private->document;
}

const PailViewOptions *pail_panel_options(PailPanel *panel)
{
    return pail_settings_options(pail_document_settings(pail_panel_document(panel)));
}

PailSceneEditor *pail_panel_editor(PailPanel *panel)
{
    return pail_document_editor(pail_panel_document(panel));
}

bool pail_panel_show_readiness(PailPanel *panel, GtkStack *stack)
{
    bool is_ready = pail_scene_editor_is_ready(pail_panel_editor(panel));
    bool is_awaited = !pail_scene_editor_is_known(pail_panel_editor(panel)) &&
                      pail_document_scene(pail_panel_document(panel));
    gtk_stack_set_visible_child_name(stack, is_ready ? "ready" : is_awaited ? "waiting" : "none");
    return is_ready;
}

void pail_widget_set_css_class(GtkWidget *widget, const char *name, bool has_it)
{
    if (has_it)
        gtk_widget_add_css_class(widget, name);
    else
        gtk_widget_remove_css_class(widget, name);
}

void pail_label_set_bytes(GtkLabel *label, const char *bytes)
{
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    gtk_label_set_label(label, text);
}

static void scroll_to_selection(GtkWidget *list)
{
    guint position =
        gtk_single_selection_get_selected(GTK_SINGLE_SELECTION(gtk_list_view_get_model(GTK_LIST_VIEW(list))));
    if (position != GTK_INVALID_LIST_POSITION)
        gtk_widget_activate_action(list, "list.scroll-to-item", "u", position);
}

/* A row that was just added has no height before the next layout, which follows the first tick. */
static gboolean scroll_after_layout(GtkWidget *list, G_GNUC_UNUSED GdkFrameClock *clock, void *data)
{
    int *ticks = data;
    if (++*ticks == 1)
        return G_SOURCE_CONTINUE;
    scroll_to_selection(list);
    return G_SOURCE_REMOVE;
}

void pail_list_view_select(GtkListView *list, guint position)
{
    GtkSingleSelection *selection = GTK_SINGLE_SELECTION(gtk_list_view_get_model(list));
    if (gtk_single_selection_get_selected(selection) == position)
        return;
    gtk_single_selection_set_selected(selection, position);
    scroll_to_selection(GTK_WIDGET(list));
    gtk_widget_add_tick_callback(GTK_WIDGET(list), scroll_after_layout, g_new0(int, 1), g_free);
}

GBinding *pail_panel_bind(PailPanel *panel, const char *option, void *object, const char *property)
{
    return g_object_bind_property(pail_document_settings(pail_panel_document(panel)), option, object,
                                  property, G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
}

static void finalize(GObject *object)
{
    PailPanelPrivate *private = pail_panel_get_instance_private(PAIL_PANEL(object));
    g_clear_object(&private->document);
    G_OBJECT_CLASS(pail_panel_parent_class)->finalize(object);
}

static void pail_panel_class_init(PailPanelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "panel");
}

static void pail_panel_init(G_GNUC_UNUSED PailPanel *self)
{
}
