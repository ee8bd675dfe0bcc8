/* Rows stay for as long as their fields do, so a slider is never taken from under the pointer. */
#include "ui/field_list.h"

#include "ui/field_row.h"
#include "ui/resources.h"

struct _PailFieldList { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
    GtkListBox *major, *minor;
    GtkExpander *expander;

    PailDocument *document;
    const PailSheet *sheet;
    const char *subject;
    bool updating; /* removing a row commits what was typed in it, which calls back here */
};

G_DEFINE_FINAL_TYPE(PailFieldList, pail_field_list, GTK_TYPE_BOX)

static PailFieldRow *row_at(GtkListBox *box, int index)
{
    return PAIL_FIELD_ROW(gtk_list_box_get_row_at_index(box, index));
}

static void remove_rows(GtkListBox *box, int first, int end)
{
    for (; end > first && row_at(box, first); end--)
        gtk_list_box_remove(box, GTK_WIDGET(row_at(box, first)));
}

static void match_rows(PailFieldList *self, GtkListBox *box, const GArray *fields, bool minor)
{
    int index = 0;
    for (guint i = 0; i < fields->len; i++) {
        const PailField *field = &g_array_index(fields, PailField, i);
        int found = index;
        if (field->is_minor != minor)
            continue;
        while (row_at(box, found) && !pail_field_row_is_for(row_at(box, found), field))
            found++;
        if (row_at(box, found)) {
            remove_rows(box, index, found);
            pail_field_row_update(row_at(box, index), field);
        } else {
            gtk_list_box_insert(
                box, GTK_WIDGET(pail_field_row_new(self->document, self->sheet, self->subject, field)),
                index);
        }
        index++;
    }
    remove_rows(box, index, G_MAXINT);
}

static void update(PailFieldList *self)
{
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(PailField));
    if (self->subject)
        self->sheet->list(pail_document_editor(self->document), self->subject, fields);
    bool has_minor = false;
    for (guint i = 0; i < fields->len; i++)
        has_minor |= g_array_index(fields, PailField, i).is_minor;
    match_rows(self, self->major, fields, false);
    if (gtk_expander_get_expanded(self->expander))
        match_rows(self, self->minor, fields, true);
    gtk_widget_set_visible(GTK_WIDGET(self->expander), has_minor);
    gtk_widget_set_visible(GTK_WIDGET(self), fields->len > 0);
}

void pail_field_list_show(PailFieldList *list, PailDocument *document, const PailSheet *sheet,
                          const char *subject)
{
    if (list->updating)
        return;
    list->updating = true;
    if (subject != list->subject) {
        remove_rows(list->major, 0, G_MAXINT);
        remove_rows(list->minor, 0, G_MAXINT);
    }
    list->document = document;
    list->sheet = sheet;
    list->subject = subject;
    update(list);
    list->updating = false;
}

static void pail_field_list_class_init(PailFieldListClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("field_list.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailFieldList, major);
    gtk_widget_class_bind_template_child(widget_class, PailFieldList, minor);
    gtk_widget_class_bind_template_child(widget_class, PailFieldList, expander);
    gtk_widget_class_bind_template_callback(widget_class, update);
}

static void pail_field_list_init(PailFieldList *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
