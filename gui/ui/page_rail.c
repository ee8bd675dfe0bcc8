/* A button for each page of the stack. */
#include "ui/page_rail.h"

#include "ui/panel.h"

struct _PailPageRail { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
    AdwViewStack *stack;
    GPtrArray *buttons; /* each has its page's name */
};

G_DEFINE_FINAL_TYPE(PailPageRail, pail_page_rail, GTK_TYPE_BOX)

static void follow_stack(PailPageRail *self)
{
    for (guint i = 0; i < self->buttons->len; i++) {
        GtkWidget *button = self->buttons->pdata[i];
        bool is_shown =
            g_strcmp0(gtk_widget_get_name(button), adw_view_stack_get_visible_child_name(self->stack)) == 0;
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(button), is_shown);
        gtk_widget_set_focusable(button, is_shown);
    }
}

static void on_clicked(PailPageRail *self, GtkWidget *button)
{
    adw_view_stack_set_visible_child_name(self->stack, gtk_widget_get_name(button));
    follow_stack(self);
}

static GtkWidget *neighbour(PailPageRail *self, int steps)
{
    int count = (int)self->buttons->len, index = 0;
    while (index < count - 1 && !gtk_toggle_button_get_active(self->buttons->pdata[index]))
        index++;
    return self->buttons->pdata[(index + steps + count) % count];
}

void pail_page_rail_step(PailPageRail *rail, int steps)
{
    on_clicked(rail, neighbour(rail, steps));
}

static gboolean on_key(PailPageRail *self, guint key)
{
    if (key != GDK_KEY_Up && key != GDK_KEY_Down)
        return FALSE;
    pail_page_rail_step(self, key == GDK_KEY_Up ? -1 : 1);
    gtk_widget_grab_focus(neighbour(self, 0));
    return TRUE;
}

static void update_badge(GtkWidget *badge, G_GNUC_UNUSED GParamSpec *changed, AdwViewStackPage *page)
{
    guint number = adw_view_stack_page_get_badge_number(page);
    g_autofree char *text = number > 99 ? g_strdup("99+") : g_strdup_printf("%u", number);
    gtk_label_set_label(GTK_LABEL(badge), text);
    gtk_widget_set_visible(badge, number > 0);
    pail_widget_set_css_class(badge, "urgent", adw_view_stack_page_get_needs_attention(page));
}

static void add_button(PailPageRail *self, AdwViewStackPage *page)
{
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));
    gtk_box_append(box, gtk_image_new_from_icon_name(adw_view_stack_page_get_icon_name(page)));
    gtk_box_append(box, gtk_label_new(adw_view_stack_page_get_title(page)));
    GtkWidget *badge = g_object_new(GTK_TYPE_LABEL, "halign", GTK_ALIGN_END, "valign", GTK_ALIGN_START,
                                    "css-classes", (const char *[]){"badge", NULL}, NULL);
    GtkOverlay *overlay = g_object_new(GTK_TYPE_OVERLAY, "child", box, NULL);
    gtk_overlay_add_overlay(overlay, badge);
    g_signal_connect_object(page, "notify", G_CALLBACK(update_badge), badge, G_CONNECT_SWAPPED);
    update_badge(badge, NULL, page);

    GtkWidget *button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "child", overlay, "name",
                                     adw_view_stack_page_get_name(page), "focus-on-click", FALSE, "has-frame",
                                     FALSE, "accessible-role", GTK_ACCESSIBLE_ROLE_TAB, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   adw_view_stack_page_get_title(page), -1);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_clicked), self);
    gtk_box_append(GTK_BOX(self), button);
    g_ptr_array_add(self->buttons, button);
}

void pail_page_rail_attach(PailPageRail *rail, AdwViewStack *stack)
{
    rail->stack = stack;
    for (GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(stack)); child;
         child = gtk_widget_get_next_sibling(child))
        add_button(rail, adw_view_stack_get_page(stack, child));
    g_signal_connect_object(stack, "notify::visible-child", G_CALLBACK(follow_stack), rail,
                            G_CONNECT_SWAPPED);
    follow_stack(rail);
}

static void dispose(GObject *object)
{
    g_ptr_array_set_size(PAIL_PAGE_RAIL(object)->buttons, 0);
    G_OBJECT_CLASS(pail_page_rail_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    g_ptr_array_unref(PAIL_PAGE_RAIL(object)->buttons);
    G_OBJECT_CLASS(pail_page_rail_parent_class)->finalize(object);
}

static void pail_page_rail_class_init(PailPageRailClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "rail");
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_TAB_LIST);
}

static void pail_page_rail_init(PailPageRail *self)
{
    self->buttons = g_ptr_array_new();
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
    GtkEventController *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(GTK_WIDGET(self), keys);
}
