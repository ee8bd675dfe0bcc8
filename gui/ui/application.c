/* Each process is an application of its own, so that a command line always gets its own window and files. */
#include "ui/application.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "color/ocio.h"
#include "host/view_transform.h"
#include "ui/resources.h"
#include "ui/window.h"

enum { EXIT_USAGE = 2, SAVE_MILLISECONDS = 200 };

struct _PailApplication { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    AdwApplication parent;
    PailViewerSettings *settings;
    guint save_timer;
    char *edits;
};

G_DEFINE_FINAL_TYPE(PailApplication, pail_application, ADW_TYPE_APPLICATION)

static void show_about(G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter,
                       void *application)
{
    adw_show_about_window(gtk_application_get_active_window(application), "application-name", _("Pail"),
                          "application-icon", PAIL_APPLICATION_ID, "version", PAIL_VERSION, "comments",
                          _("Watch and inspect RenderMan renders"), "license-type", GTK_LICENSE_MIT_X11,
                          "translator-credits", _("translator-credits"), NULL);
}

static void apply_style(PailApplication *self)
{
    static const AdwColorScheme schemes[] = {
        [PAIL_STYLE_SYSTEM] = ADW_COLOR_SCHEME_PREFER_DARK,
        [PAIL_STYLE_LIGHT] = ADW_COLOR_SCHEME_FORCE_LIGHT,
        [PAIL_STYLE_DARK] = ADW_COLOR_SCHEME_FORCE_DARK,
    };
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                       schemes[pail_settings_options(self->settings)->style]);
}

static void save_settings(void *application)
{
    PailApplication *self = application;
    g_clear_handle_id(&self->save_timer, g_source_remove);
    g_autoptr(GError) error = NULL;
    if (!pail_settings_save(self->settings, &error))
        g_printerr("pail-view: %s\n", error->message);
}

/* A slider, or the window's edge, changes them many times in a row. */
static void on_settings_changed(PailApplication *self)
{
    g_clear_handle_id(&self->save_timer, g_source_remove);
    self->save_timer = g_timeout_add_once(SAVE_MILLISECONDS, save_settings, self);
}

static void startup(GApplication *application)
{
    static const GActionEntry entries[] = {{.name = "about", .activate = show_about}};
    PailApplication *self = PAIL_APPLICATION(application);
    G_APPLICATION_CLASS(pail_application_parent_class)->startup(application);
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
    gtk_window_set_default_icon_name(PAIL_APPLICATION_ID);
    g_signal_connect_object(self->settings, "notify::style", G_CALLBACK(apply_style), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->settings, "notify", G_CALLBACK(on_settings_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->settings, "recent-changed", G_CALLBACK(on_settings_changed), self,
                            G_CONNECT_SWAPPED);
    apply_style(self);
}

static void activate(GApplication *application)
{
    GtkWindow *existing = gtk_application_get_active_window(GTK_APPLICATION(application));
    if (existing) {
        gtk_window_present(existing);
        return;
    }
    PailWindow *window =
        pail_window_new(GTK_APPLICATION(application), PAIL_APPLICATION(application)->settings);
    g_autoptr(GError) error = NULL;
    if (!pail_document_listen(pail_window_document(window), &error) &&
        !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE)) {
        g_autofree char *text =
            g_strdup_printf(_("Other programs cannot send pictures here: %s"), error->message);
        pail_window_toast(window, text);
    }
    const char *fault = pail_settings_fault(PAIL_APPLICATION(application)->settings);
    if (fault) {
        g_printerr("pail-view: %s\n", fault);
        pail_window_toast(window, fault);
    }
    gtk_window_present(GTK_WINDOW(window));
}

/* NULL unless `file` is "-" or a named pipe. */
static GInputStream *open_pipe(GFile *file)
{
    g_autoptr(GFile) standard_input = g_file_new_for_commandline_arg("-");
    if (g_file_equal(file, standard_input))
        return g_unix_input_stream_new(STDIN_FILENO, FALSE);
    GStatBuf status;
    const char *path = g_file_peek_path(file);
    bool is_pipe = path && g_stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
    return is_pipe ? G_INPUT_STREAM(g_file_read(file, NULL, NULL)) : NULL;
}

static void open_files(GApplication *application, GFile **files, int count, G_GNUC_UNUSED const char *hint)
{
    activate(application);
    PailWindow *window = PAIL_WINDOW(gtk_application_get_windows(GTK_APPLICATION(application))->data);
    const char *edits = PAIL_APPLICATION(application)->edits;
    g_autoptr(GInputStream) pipe = open_pipe(files[0]);
    if (pipe)
        pail_window_open_piped(window, pipe, edits);
    else
        pail_window_open_with_edits(window, files[0], edits);
    if (count > 1)
        pail_window_toast(window, _("Only the first file was opened"));
}

static void choose_view(PailApplication *self, const PailViewSpec *view, GError **error)
{
    PailViewSpec whole = pail_view_spec_override(pail_view_spec_of_display(NULL), view);
    if (pail_view_spec_is_classic(&whole) || !pail_view_transform_check(&whole, error))
        return;
    bool is_built_in =
        !view->display && !view->look && pail_settings_parse(self->settings, "view", view->view);
    pail_settings_choose_view(
        self->settings, is_built_in ? pail_settings_options(self->settings)->color_view : PAIL_VIEW_NAMED,
        view);
}

/* GApplication's own parser would exit with 1 on bad usage, where Pail's programs exit with 2. */
static gboolean local_command_line(GApplication *application, char ***arguments, int *status)
{
    PailApplication *self = PAIL_APPLICATION(application);
    g_autofree char *overlay = NULL, *view = NULL, *display = NULL, *look = NULL, *config = NULL;
    gboolean version = FALSE;
    const GOptionEntry entries[] = {
        {"overlay", 0, 0, G_OPTION_ARG_STRING, &overlay, N_("Start with this overlay"),
         "none|overlap|occlusion|timing|samples|rays"},
        {"edits", 0, 0, G_OPTION_ARG_FILENAME, &self->edits,
         N_("Apply this file of edits, and follow it as it changes"), "EDITS.rib"},
        {"view-transform", 0, 0, G_OPTION_ARG_STRING, &view,
         N_("Start with srgb, soft, raw, or a view of the config"), "NAME"},
        {"view-display", 0, 0, G_OPTION_ARG_STRING, &display,
         N_("The display of the config that has the view"), "NAME"},
        {"view-look", 0, 0, G_OPTION_ARG_STRING, &look, N_("A look of the config"), "NAME"},
        {"ocio", 0, 0, G_OPTION_ARG_FILENAME, &config, N_("The OpenColorIO config (default: $OCIO)"), "FILE"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, N_("Print the version"), NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(_("[FILE]"));
    g_autoptr(GError) error = NULL;
    g_option_context_set_summary(context, _("Watch and inspect RenderMan renders"));
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
    if (g_option_context_parse_strv(context, arguments, &error) && overlay &&
        !pail_settings_parse(self->settings, "overlay", overlay))
        g_set_error(&error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _("There is no overlay “%s”"), overlay);
    if (!error && self->edits && g_strv_length(*arguments) < 2)
        g_set_error_literal(&error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                            _("--edits needs a scene to apply them to"));
    pail_ocio_choose_config(config);
    if (!error)
        choose_view(self, &(PailViewSpec){.view = view, .display = display, .look = look}, &error);

    if (error)
        g_printerr("pail-view: %s\n", error->message);
    else if (version)
        g_print("pail-view %s\n", PAIL_VERSION);
    else
        return G_APPLICATION_CLASS(pail_application_parent_class)
            ->local_command_line(application, arguments, status);
    *status = error ? EXIT_USAGE : EXIT_SUCCESS;
    return TRUE;
}

static void shut_down(GApplication *application)
{
    save_settings(application);
    G_APPLICATION_CLASS(pail_application_parent_class)->shutdown(application);
}

static void finalize(GObject *object)
{
    g_clear_handle_id(&PAIL_APPLICATION(object)->save_timer, g_source_remove);
    g_free(PAIL_APPLICATION(object)->edits);
    g_object_unref(PAIL_APPLICATION(object)->settings);
    G_OBJECT_CLASS(pail_application_parent_class)->finalize(object);
}

static void pail_application_class_init(PailApplicationClass *class)
{
    GApplicationClass *application_class = G_APPLICATION_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    application_class->local_command_line = local_command_line;
    application_class->startup = startup;
    application_class->activate = activate;
    application_class->open = open_files;
    application_class->shutdown = shut_down;
}

static void pail_application_init(PailApplication *self)
{
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "pail", "viewer.ini", NULL);
    self->settings = pail_settings_new(path);
}

PailApplication *pail_application_new(void)
{
    return g_object_new(PAIL_TYPE_APPLICATION, "application-id", PAIL_APPLICATION_ID, "flags",
                        G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE, NULL);
}
