/* Native choosers, each of which frees itself when answered. */
#include "ui/choosers.h"

#include <glib/gi18n.h>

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

static void present(GtkFileChooserNative *chooser, const char *near)
{
    g_autofree char *path = near ? g_path_get_dirname(near) : g_get_current_dir();
    g_autoptr(GFile) folder = g_file_new_for_path(path);
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(chooser), folder, NULL);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void show(GtkFileChooserNative *chooser, const char *near, PailFileChosen chosen)
{
    g_signal_connect(chooser, "response", G_CALLBACK(on_response), chosen);
    present(chooser, near);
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
                                "dae", "blend", "usd", "usda", "usdc", "usdz", NULL});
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

static void on_map_response(GtkNativeDialog *dialog, int response, PailMapChosen chosen)
{
    GtkWidget *asker = g_object_get_data(G_OBJECT(dialog), "asker");
    g_autoptr(GFile) file =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog)) : NULL;
    if (file && g_file_peek_path(file) && gtk_widget_get_root(asker))
        chosen(asker, g_file_peek_path(file));
    g_object_unref(dialog);
}

void pail_choose_map(GtkWidget *asker, const char *title, const char *near, PailMapChosen chosen)
{
    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(title, GTK_WINDOW(gtk_widget_get_root(asker)),
                                                                GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
    add_filter(
        chooser, _("Pictures and Profiles"),
        (const char *[]){"exr", "hdr", "tif", "tiff", "png", "jpg", "jpeg", "tx", "tex", "env", "ies", NULL});
    add_filter(chooser, _("All Files"), NULL);
    g_object_set_data_full(G_OBJECT(chooser), "asker", g_object_ref(asker), g_object_unref);
    g_signal_connect(chooser, "response", G_CALLBACK(on_map_response), chosen);
    present(chooser, near);
}

G_GNUC_END_IGNORE_DEPRECATIONS
