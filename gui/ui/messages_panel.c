/* The page that lists the diagnostics of the latest render. */
#include "ui/panels.h"

#include <glib/gi18n.h>

#include "ui/resources.h"

struct _PailMessagesPanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkStack *stack;
    GtkListBox *list;
    GtkLabel *omitted;

    guint generation, row_count;
};

G_DEFINE_FINAL_TYPE(PailMessagesPanel, pail_messages_panel, PAIL_TYPE_PANEL)

/* A scene's words go only into plain labels, never into markup. */
static GtkWidget *new_label(const char *text)
{
    return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                        PANGO_WRAP_WORD_CHAR, "lines", 8, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
}

static GtkWidget *new_icon(PailSeverity severity)
{
    static const struct {
        const char *icon, *style, *name;
    } looks[] = {
        [PAIL_SEVERITY_OUTPUT] = {"utilities-terminal-symbolic", "dim-label", N_("Shader output")},
        [PAIL_SEVERITY_NOTE] = {"dialog-information-symbolic", "accent", N_("Note")},
        [PAIL_SEVERITY_WARNING] = {"dialog-warning-symbolic", "warning", N_("Warning")},
        [PAIL_SEVERITY_ERROR] = {"dialog-error-symbolic", "error", N_("Error")},
    };
    GtkWidget *icon = gtk_image_new_from_icon_name(looks[severity].icon);
    gtk_widget_set_valign(icon, GTK_ALIGN_START);
    gtk_widget_add_css_class(icon, looks[severity].style);
    gtk_accessible_update_property(GTK_ACCESSIBLE(icon), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _(looks[severity].name), -1);
    return icon;
}

static GtkWidget *new_row(const PailDiagnostic *diagnostic)
{
    g_autofree char *message = g_strchomp(g_strdup(diagnostic->message));
    g_autofree char *place = pail_diagnostic_place(diagnostic);
    GtkBox *words = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));
    gtk_box_append(words, new_label(message));
    if (*place) {
        GtkWidget *label = new_label(place);
        gtk_widget_set_css_classes(label, (const char *[]){"dim-label", "caption", NULL});
        gtk_box_append(words, label);
    }
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10));
    gtk_box_append(box, new_icon(diagnostic->severity));
    gtk_box_append(box, GTK_WIDGET(words));
    return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, "tooltip-text",
                        diagnostic->file, NULL);
}

static void refresh(PailPanel *panel)
{
    PailMessagesPanel *self = PAIL_MESSAGES_PANEL(panel);
    const PailMessageLog *messages = pail_document_messages(pail_panel_document(panel));
    for (; self->generation != messages->generation && self->row_count > 0; self->row_count--)
        gtk_list_box_remove(self->list, GTK_WIDGET(gtk_list_box_get_row_at_index(self->list, 0)));
    self->generation = messages->generation;
    for (; self->row_count < messages->list->len; self->row_count++)
        gtk_list_box_append(self->list, new_row(messages->list->pdata[self->row_count]));

    int omitted = pail_message_log_omitted(messages);
    g_autofree char *text =
        g_strdup_printf(ngettext("%d more message", "%d more messages", omitted), omitted);
    gtk_label_set_label(self->omitted, text);
    gtk_widget_set_visible(GTK_WIDGET(self->omitted), omitted > 0);
    gtk_stack_set_visible_child_name(self->stack, self->row_count > 0 ? "list" : "empty");
}

static void pail_messages_panel_class_init(PailMessagesPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("messages_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailMessagesPanel, stack);
    gtk_widget_class_bind_template_child(widget_class, PailMessagesPanel, list);
    gtk_widget_class_bind_template_child(widget_class, PailMessagesPanel, omitted);
}

static void pail_messages_panel_init(PailMessagesPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
