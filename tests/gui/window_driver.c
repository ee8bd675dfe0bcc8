/* There is no window manager, so the window lies at the corner of the screen. */
#include "window_driver.h"

#include "ui/application.h"

void pail_test_xdotool(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *command = g_strconcat("xdotool ", words, NULL);
    int status;
    gdk_display_sync(gdk_display_get_default()); /* xdotool may wait for what the window has asked of X */
    g_assert_true(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
}

static bool shows_message_dialog(void)
{
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (const GList *each = windows; each; each = each->next)
        if (ADW_IS_MESSAGE_DIALOG(each->data))
            return true;
    return false;
}

/* libadwaita 1.7 measures a dialog's heading for less than its width, of which GTK 4.18 warns. Every other
 * warning stays fatal. */
static GLogWriterOutput write_log(GLogLevelFlags level, const GLogField *fields, gsize count, void *user)
{
    for (gsize i = 0; i < count; i++)
        if (g_str_equal(fields[i].key, "MESSAGE") &&
            g_str_has_prefix(fields[i].value, "Trying to measure GtkLabel") && shows_message_dialog())
            return G_LOG_WRITER_HANDLED;
    return g_log_writer_default(level, fields, count, user);
}

PailWindow *pail_test_start_viewer(void)
{
    g_log_set_writer_func(write_log, NULL, NULL);
    g_setenv("GDK_BACKEND", "x11", TRUE);
    g_setenv("GSK_RENDERER", "cairo", FALSE);
    g_setenv("GTK_A11Y", "none", TRUE);
    g_setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
    g_setenv("GTK_IM_MODULE", "none", TRUE);
    g_setenv("GSETTINGS_BACKEND", "memory", TRUE);
    if (!g_getenv("PAIL_TEST_LOCALE"))
        g_setenv("LC_ALL", "C.UTF-8", TRUE);

    GApplication *application = G_APPLICATION(pail_application_new());
    g_assert_true(g_application_register(application, NULL, NULL));
    g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
    g_application_activate(application);
    GtkWindow *window = gtk_application_get_windows(GTK_APPLICATION(application))->data;
    pail_test_wait_until(gtk_widget_get_width(GTK_WIDGET(window)) > 0);
    pail_test_xdotool("search --sync --onlyvisible --name ^Pail$ windowfocus");
    pail_test_wait_until(gtk_window_is_active(window));
    return PAIL_WINDOW(window);
}

void pail_test_stop_viewer(PailWindow *window)
{
    GtkApplication *application = gtk_window_get_application(GTK_WINDOW(window));
    PailDocument *document = pail_window_document(window);
    g_object_add_weak_pointer(G_OBJECT(document), (void **)&document);
    gtk_window_destroy(GTK_WINDOW(window));
    pail_test_wait_until(document == NULL);
    g_object_unref(application);
}

void pail_test_wait_for_paint(PailWindow *window)
{
    pail_test_wait_until(!pail_document_is_rendering(pail_window_document(window)) &&
                         pail_canvas_is_painted(pail_window_canvas(window)));
}

void pail_test_open(PailWindow *window, const char *name)
{
    g_autoptr(GFile) file = g_file_new_for_path(name);
    pail_window_open(window, file);
    pail_test_wait_for_paint(window);
}

static graphene_point_t middle_of_pixel(PailWindow *window, int x, int y)
{
    graphene_rect_t pixel = pail_canvas_to_widget(pail_window_canvas(window), (PailArea){x, y, x + 1, y + 1});
    graphene_point_t middle;
    graphene_rect_get_center(&pixel, &middle);
    return middle;
}

static void move_pointer(PailWindow *window, GtkWidget *widget, graphene_point_t point)
{
    graphene_point_t place;
    double left, top;
    g_assert_true(gtk_widget_compute_point(widget, GTK_WIDGET(window), &point, &place));
    gtk_native_get_surface_transform(GTK_NATIVE(window), &left, &top);
    pail_test_xdotool("mousemove %d %d", (int)(left + place.x), (int)(top + place.y));
}

void pail_test_point_at_widget(PailWindow *window, GtkWidget *widget)
{
    move_pointer(
        window, widget,
        GRAPHENE_POINT_INIT(gtk_widget_get_width(widget) / 2.0f, gtk_widget_get_height(widget) / 2.0f));
    pail_test_wait_until(gtk_widget_get_state_flags(widget) & GTK_STATE_FLAG_PRELIGHT);
}

void pail_test_point_at(PailWindow *window, int x, int y)
{
    PailCanvas *canvas = pail_window_canvas(window);
    move_pointer(window, GTK_WIDGET(canvas), middle_of_pixel(window, x, y));
    int found_x, found_y;
    pail_test_wait_until(pail_canvas_pointer_pixel(canvas, &found_x, &found_y) && found_x == x &&
                         found_y == y);
}

uint32_t pail_test_color_at(PailWindow *window, int x, int y)
{
    GtkWidget *canvas = GTK_WIDGET(pail_window_canvas(window));
    pail_test_wait_for_paint(window);
    GtkSnapshot *snapshot = gtk_snapshot_new();
    GTK_WIDGET_GET_CLASS(canvas)->snapshot(canvas, snapshot);
    g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);

    uint32_t color = 0;
    graphene_point_t middle = middle_of_pixel(window, x, y);
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data((unsigned char *)&color, CAIRO_FORMAT_ARGB32, 1, 1, 4);
    cairo_t *cairo = cairo_create(surface);
    cairo_translate(cairo, -(int)middle.x, -(int)middle.y);
    gsk_render_node_draw(node, cairo);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    return color & 0xffffff;
}

GtkWidget *pail_test_find_label(void *widget, const char *text)
{
    if (!gtk_widget_get_mapped(widget))
        return NULL;
    if (GTK_IS_LABEL(widget))
        return strstr(gtk_label_get_text(widget), text) ? widget : NULL;
    GtkWidget *found = NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = pail_test_find_label(child, text);
    return found;
}

/* A heading may hold the same words. */
static GtkWidget *find_button(GtkWidget *widget, const char *text)
{
    if (GTK_IS_BUTTON(widget))
        return pail_test_find_label(widget, text) ? widget : NULL;
    GtkWidget *found = NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = find_button(child, text);
    return found;
}

GtkWidget *pail_test_find_button(void *widget, const char *text)
{
    pail_test_wait_until(find_button(widget, text));
    return find_button(widget, text);
}

GtkWindow *pail_test_find_dialog(PailWindow *window)
{
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (const GList *link = windows; link; link = link->next)
        if (link->data != window && gtk_widget_get_mapped(link->data))
            return link->data;
    return NULL;
}

GtkWidget *pail_test_find_control(PailWindow *window, const char *title, GType type)
{
    pail_test_wait_until(pail_test_find_label(window, title));
    GtkWidget *control = pail_test_find_label(window, title);
    while (!g_type_is_a(G_OBJECT_TYPE(control), type))
        control = gtk_widget_get_next_sibling(control);
    pail_test_wait_until(gtk_widget_get_width(control) > 0);
    return control;
}

void pail_test_focus_window(PailWindow *window, const char *title)
{
    pail_test_xdotool("search --sync --onlyvisible --name ^%s$ windowfocus", title);
    pail_test_wait_until(gtk_window_is_active(GTK_WINDOW(window)));
}
