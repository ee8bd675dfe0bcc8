/* Rows are reused, so that figures can change several times a second. */
#include "ui/fact_list.h"

#include "ui/fact_row.h"

struct _PailFactList { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
};

G_DEFINE_FINAL_TYPE(PailFactList, pail_fact_list, GTK_TYPE_BOX)

void pail_fact_list_set(PailFactList *list, GArray *facts)
{
    GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(list));
    for (guint i = 0; i < facts->len; i++, row = gtk_widget_get_next_sibling(row)) {
        if (!row) {
            row = g_object_new(PAIL_TYPE_FACT_ROW, NULL);
            gtk_box_append(GTK_BOX(list), row);
        }
        pail_fact_row_set(PAIL_FACT_ROW(row), &g_array_index(facts, PailFact, i));
    }
    for (GtkWidget *next; row; row = next) {
        next = gtk_widget_get_next_sibling(row);
        gtk_box_remove(GTK_BOX(list), row);
    }
    gtk_widget_set_visible(GTK_WIDGET(list), facts->len > 0);
    g_array_unref(facts);
}

static void pail_fact_list_class_init(PailFactListClass *class)
{
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "facts");
}

static void pail_fact_list_init(PailFactList *self)
{
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "card");
}
