/* Lists the plugins that libpail finds. */
#include "ui/plugins_window.h"

#include "ui/resources.h"

struct _PailPluginsWindow { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    AdwWindow parent;
    AdwPreferencesGroup *renderers, *drivers;
};

G_DEFINE_FINAL_TYPE(PailPluginsWindow, pail_plugins_window, ADW_TYPE_WINDOW)

static GtkWidget *new_row(const PailPluginInfo *plugin)
{
    g_autofree char *name = g_utf8_make_valid(plugin->name, -1);
    g_autofree char *description = g_utf8_make_valid(plugin->description ? plugin->description : "", -1);
    g_autofree char *path = g_filename_display_name(plugin->path);
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "tooltip-text", path, NULL);
    g_object_set(row, "title", name, "subtitle", description, NULL);
    return row;
}

GtkWindow *pail_plugins_window_new(GtkWindow *parent, PailHost *host)
{
    PailPluginsWindow *self = g_object_new(PAIL_TYPE_PLUGINS_WINDOW, "transient-for", parent, NULL);
    int count = 0;
    const PailPluginInfo *plugins = pail_host_plugins(host, &count);
    for (int i = 0; i < count; i++)
        if (plugins[i].kind != PAIL_PLUGIN_READER)
            adw_preferences_group_add(plugins[i].kind == PAIL_PLUGIN_RENDERER ? self->renderers
                                                                              : self->drivers,
                                      new_row(&plugins[i]));
    return GTK_WINDOW(self);
}

static void pail_plugins_window_class_init(PailPluginsWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("plugins_window.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailPluginsWindow, renderers);
    gtk_widget_class_bind_template_child(widget_class, PailPluginsWindow, drivers);
}

static void pail_plugins_window_init(PailPluginsWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
