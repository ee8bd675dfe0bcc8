#include "ui/fact_row.h"

struct _PailFactRow { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
    GtkWidget *line;
    GtkLabel *label, *value, *note;
    double share;
};

G_DEFINE_FINAL_TYPE(PailFactRow, pail_fact_row, GTK_TYPE_BOX)

void pail_fact_row_set(PailFactRow *row, const PailFact *fact)
{
    gtk_label_set_label(row->label, fact->label);
    gtk_label_set_label(row->value, fact->value);
    gtk_label_set_label(row->note, fact->note ? fact->note : "");
    gtk_widget_set_visible(GTK_WIDGET(row->note), fact->note && *fact->note);
    row->share = fact->share;
    gtk_widget_queue_draw(GTK_WIDGET(row));
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    PailFactRow *self = PAIL_FACT_ROW(widget);
    graphene_rect_t bar;
    if (self->share > 0 && gtk_widget_compute_bounds(self->line, widget, &bar)) {
        graphene_rect_inset(&bar, -6, -2);
        bar.size.width *= (float)self->share;
        gtk_snapshot_append_color(snapshot, &(GdkRGBA){0.21f, 0.52f, 0.89f, 0.22f}, &bar);
    }
    GTK_WIDGET_CLASS(pail_fact_row_parent_class)->snapshot(widget, snapshot);
}

static void pail_fact_row_class_init(PailFactRowClass *class)
{
    GTK_WIDGET_CLASS(class)->snapshot = snapshot;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "fact");
}

static void pail_fact_row_init(PailFactRow *self)
{
    self->label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                               PANGO_ELLIPSIZE_MIDDLE, NULL);
    self->value = g_object_new(GTK_TYPE_LABEL, "css-classes", (const char *[]){"numeric", NULL}, NULL);
    self->note = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                              "max-width-chars", 1, "css-classes", (const char *[]){"note", NULL}, NULL);
    self->line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    gtk_box_append(GTK_BOX(self->line), GTK_WIDGET(self->label));
    gtk_box_append(GTK_BOX(self->line), GTK_WIDGET(self->value));
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    gtk_box_append(GTK_BOX(self), self->line);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->note));
}
