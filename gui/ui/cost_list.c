#include "ui/cost_list.h"

#include <glib/gi18n.h>

#include "paint/costs.h"
#include "ui/fact_row.h"
#include "ui/panel.h"
#include "ui/resources.h"

enum { USUAL_ROWS = 3 };

struct _PailCostList { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkBox parent;
    GtkLabel *title;
    GtkToggleButton *all;
    GtkListBox *rows;

    PailDocument *document; /* NULL until it is shown */
    PailCostKind kind;
};

G_DEFINE_FINAL_TYPE(PailCostList, pail_cost_list, GTK_TYPE_BOX)

static const PailFrameCost *list_costs(PailCostList *self, int *count)
{
    const PailViewPicture *picture = pail_document_picture(self->document);
    *count = 0;
    return picture ? pail_picture_costs_of_kind(picture, self->kind, count) : NULL;
}

static void update(PailCostList *self)
{
    int count;
    const PailFrameCost *costs = list_costs(self, &count);
    gtk_widget_set_visible(GTK_WIDGET(self), count > 0);
    gtk_widget_set_visible(GTK_WIDGET(self->all), count > USUAL_ROWS);
    if (!gtk_toggle_button_get_active(self->all))
        count = MIN(count, USUAL_ROWS);

    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->rows, count));)
        gtk_list_box_remove(self->rows, GTK_WIDGET(row));
    g_autoptr(GArray) facts = pail_facts_new();
    for (int i = 0; i < count; i++) {
        if (!gtk_list_box_get_row_at_index(self->rows, i))
            gtk_list_box_append(self->rows, g_object_new(PAIL_TYPE_FACT_ROW, NULL));
        GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->rows, i);
        pail_facts_add_cost(facts, pail_document_picture(self->document), &costs[i]);
        pail_fact_row_set(PAIL_FACT_ROW(gtk_list_box_row_get_child(row)), &g_array_index(facts, PailFact, i));
        bool chosen = pail_highlight_is_of(pail_document_highlight(self->document), &costs[i]);
        pail_widget_set_css_class(GTK_WIDGET(row), "highlighted", chosen);
        gtk_accessible_update_state(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_STATE_SELECTED, chosen, -1);
    }
}

void pail_cost_list_show(PailCostList *list, PailDocument *document, PailCostKind kind)
{
    static const char *const titles[PAIL_COST_KIND_COUNT] = {N_("Lights"), N_("Objects"), N_("Shaders"),
                                                             N_("Transparent Objects"),
                                                             N_("Loose Displacement Bounds")};
    g_set_object(&list->document, document);
    list->kind = kind;
    gtk_label_set_label(list->title, _(titles[kind]));
    gtk_accessible_update_property(GTK_ACCESSIBLE(list->rows), GTK_ACCESSIBLE_PROPERTY_LABEL, _(titles[kind]),
                                   -1);
    update(list);
}

static void on_row_activated(PailCostList *self, GtkListBoxRow *row)
{
    int count, index = gtk_list_box_row_get_index(row);
    const PailFrameCost *costs = list_costs(self, &count);
    bool chooses =
        index < count && !pail_highlight_is_of(pail_document_highlight(self->document), &costs[index]);
    pail_document_set_highlight(self->document, chooses ? &costs[index] : NULL);
}

/* A list that hides only while a picture is rendered again keeps its choice. */
static void unmap(GtkWidget *widget)
{
    PailCostList *self = PAIL_COST_LIST(widget);
    GTK_WIDGET_CLASS(pail_cost_list_parent_class)->unmap(widget);
    if (!self->document || !gtk_widget_get_visible(widget))
        return;
    const PailHighlight *highlight = pail_document_highlight(self->document);
    if (highlight->name && highlight->kind == self->kind)
        pail_document_set_highlight(self->document, NULL);
}

static void dispose(GObject *object)
{
    g_clear_object(&PAIL_COST_LIST(object)->document);
    G_OBJECT_CLASS(pail_cost_list_parent_class)->dispose(object);
}

static void pail_cost_list_class_init(PailCostListClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    widget_class->unmap = unmap;
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("cost_list.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailCostList, title);
    gtk_widget_class_bind_template_child(widget_class, PailCostList, all);
    gtk_widget_class_bind_template_child(widget_class, PailCostList, rows);
    gtk_widget_class_bind_template_callback(widget_class, update);
    gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
}

static void pail_cost_list_init(PailCostList *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
