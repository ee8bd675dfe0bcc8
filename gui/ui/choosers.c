/* Native choosers, each of which frees itself when answered. */
#include "ui/choosers.h"

#include <glib/gi18n.h>
#include <math.h>

#define SCREEN_GAMMA 2.2f

G_GNUC_BEGIN_IGNORE_DEPRECATIONS

static void on_response(GtkNativeDialog *dialog, int response, PailFileChosen chosen)
{
    GtkWindow *parent = gtk_native_dialog_get_transient_for(dialog);
    g_autoptr(GFile) file =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog)) : NULL;
    if (file && parent)
        chosen(parent, file);
    g_object_unref(dialog);
}

static void show(GtkFileChooserNative *chooser, const char *near, PailFileChosen chosen)
{
    g_autofree char *path = near ? g_path_get_dirname(near) : g_get_current_dir();
    g_autoptr(GFile) folder = g_file_new_for_path(path);
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(chooser), folder, NULL);
    g_signal_connect(chooser, "response", G_CALLBACK(on_response), chosen);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void add_filter(GtkFileChooserNative *chooser, const char *name, const char *const *suffixes)
{
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
    gtk_file_filter_set_name(filter, name);
    if (!suffixes)
        gtk_file_filter_add_pattern(filter, "*");
    for (; suffixes && *suffixes; suffixes++)
        gtk_file_filter_add_suffix(filter, *suffixes);
    gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(chooser), filter);
}

void pail_choose_scene(GtkWindow *parent, const char *near, PailFileChosen chosen)
{
    GtkFileChooserNative *chooser =
        gtk_file_chooser_native_new(_("Open Scene"), parent, GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
    add_filter(chooser, _("Scenes and Models"),
               (const char *[]){"rib", "rib.gz", "ribz", "light2d", "obj", "gltf", "glb", "ply", "stl", "fbx",
                                "dae", "blend", NULL});
    add_filter(chooser, _("All Files"), NULL);
    show(chooser, near, chosen);
}

void pail_choose_edits(GtkWindow *parent, const char *near, PailFileChosen chosen)
{
    show(gtk_file_chooser_native_new(_("Open Edits"), parent, GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL), near,
         chosen);
}

void pail_choose_output(GtkWindow *parent, const char *title, const char *near, const char *name,
                        PailFileChosen chosen)
{
    GtkFileChooserNative *chooser =
        gtk_file_chooser_native_new(title, parent, GTK_FILE_CHOOSER_ACTION_SAVE, NULL, NULL);
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(chooser), name);
    show(chooser, near, chosen);
}

GtkWidget *pail_color_button_new(GCallback chosen, void *user)
{
    GtkWidget *button =
        g_object_new(GTK_TYPE_COLOR_BUTTON, "show-editor", TRUE, "use-alpha", FALSE, "modal", TRUE, NULL);
    g_signal_connect_swapped(button, "color-set", chosen, user);
    return button;
}

void pail_color_button_get(GtkWidget *button, float color[3])
{
    GdkRGBA shown;
    gtk_color_chooser_get_rgba(GTK_COLOR_CHOOSER(button), &shown);
    color[0] = powf(shown.red, SCREEN_GAMMA);
    color[1] = powf(shown.green, SCREEN_GAMMA);
    color[2] = powf(shown.blue, SCREEN_GAMMA);
}

static float to_screen(float linear)
{
    return powf(CLAMP(linear, 0, 1), 1 / SCREEN_GAMMA);
}

void pail_color_button_set(GtkWidget *button, const float color[3])
{
    GdkRGBA old, shown = {to_screen(color[0]), to_screen(color[1]), to_screen(color[2]), 1};
    gtk_color_chooser_get_rgba(GTK_COLOR_CHOOSER(button), &old);
    if (!gdk_rgba_equal(&old, &shown))
        gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(button), &shown);
}

G_GNUC_END_IGNORE_DEPRECATIONS
