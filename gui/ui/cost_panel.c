/* The page that tells what the whole frame cost. */
#include "ui/panels.h"

#include <glib/gi18n.h>

#include "paint/facts.h"
#include "ui/cost_list.h"
#include "ui/resources.h"

struct _PailCostPanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkLabel *description;
    PailCostList *lights, *objects, *shaders;
};

G_DEFINE_FINAL_TYPE(PailCostPanel, pail_cost_panel, PAIL_TYPE_PANEL)

static char *describe(const PailViewPicture *picture)
{
    const PailFrameCosts *costs = picture ? pail_picture_costs(picture) : NULL;
    if (!costs)
        return g_strdup(picture && pail_picture_is_exact(picture)
                            ? _("This picture has no record of its costs.")
                            : _("Costs are shown once a picture is complete."));
    g_autofree char *seconds = pail_format_seconds(costs->seconds);
    return g_strdup_printf(
        _("The frame’s %s of work, divided in three ways. Click a row to see it in the picture."), seconds);
}

static void refresh(PailPanel *panel)
{
    PailCostPanel *self = PAIL_COST_PANEL(panel);
    PailDocument *document = pail_panel_document(panel);
    g_autofree char *description = describe(pail_document_picture(document));
    gtk_label_set_label(self->description, description);
    pail_cost_list_show(self->lights, document, PAIL_COST_LIGHT);
    pail_cost_list_show(self->objects, document, PAIL_COST_OBJECT);
    pail_cost_list_show(self->shaders, document, PAIL_COST_SHADER);
}

static void pail_cost_panel_class_init(PailCostPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    g_type_ensure(PAIL_TYPE_COST_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("cost_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailCostPanel, description);
    gtk_widget_class_bind_template_child(widget_class, PailCostPanel, lights);
    gtk_widget_class_bind_template_child(widget_class, PailCostPanel, objects);
    gtk_widget_class_bind_template_child(widget_class, PailCostPanel, shaders);
}

static void pail_cost_panel_init(PailCostPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
