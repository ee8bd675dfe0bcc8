/* The page with the controls and figures of the chosen overlay. */
#include "ui/panels.h"

#include <glib/gi18n.h>

#include "paint/charts.h"
#include "paint/overlay.h"
#include "ui/bucket_list.h"
#include "ui/cost_list.h"
#include "ui/fact_list.h"
#include "ui/resources.h"

struct _PailOverlayPanel { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    PailPanel parent;
    GtkLabel *title, *description;
    GtkWidget *controls, *overdraw_row, *overdraw_switch, *obstacles, *level_row, *culled_row, *stage_row,
        *count_row, *rays_row, *timing_box;
    GtkAdjustment *opacity, *level;
    GtkStringList *stages;
    GtkDrawingArea *timeline;
    PailFactList *facts;
    PailBucketList *slowest;
    PailCostList *transparent, *loose;

    GBinding *opacity_binding;
    PailOverlayKind bound_kind;
};

G_DEFINE_FINAL_TYPE(PailOverlayPanel, pail_overlay_panel, PAIL_TYPE_PANEL)

static void draw_timeline(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cairo, int width, int height,
                          void *data)
{
    const PailViewPicture *picture = pail_document_picture(pail_panel_document(data));
    if (picture)
        pail_timeline_draw(picture, pail_panel_options(data), cairo, width, height);
}

static void on_timeline_pressed(PailOverlayPanel *self, G_GNUC_UNUSED int count, double x, double y)
{
    GtkWidget *area = GTK_WIDGET(self->timeline);
    const PailViewPicture *picture = pail_document_picture(pail_panel_document(PAIL_PANEL(self)));
    const PailBucketRecord *record = picture
                                         ? pail_timeline_bucket_at(picture, x / gtk_widget_get_width(area),
                                                                   y / gtk_widget_get_height(area))
                                         : NULL;
    if (record)
        gtk_widget_activate_action(area, "win.reveal-bucket", "(ii)", record->rect.x0, record->rect.y0);
}

/* Each overlay has an opacity of its own, and they share one slider. */
static void bind_opacity(PailOverlayPanel *self, PailOverlayKind kind)
{
    if (kind == self->bound_kind || kind == PAIL_OVERLAY_NONE)
        return;
    g_autofree char *option = g_strconcat(pail_overlay_nick(kind), "-opacity", NULL);
    g_clear_pointer(&self->opacity_binding, g_binding_unbind);
    self->bound_kind = kind;
    self->opacity_binding = pail_panel_bind(PAIL_PANEL(self), option, self->opacity, "value");
}

static const char *describe(PailDocument *document, PailOverlayKind kind)
{
    const PailViewPicture *picture = pail_document_picture(document);
    if (picture && !pail_overlay_is_offered(kind, picture))
        return _("This overlay is not offered for this picture.");

    if (picture && kind == PAIL_OVERLAY_SAMPLES && !pail_document_can_inspect(document))
        return _("Samples can be shown only for the latest render, once it is complete.");
    if (picture && kind == PAIL_OVERLAY_OCCLUSION && picture->records->len > 0 &&
        ((const PailBucketRecord *)picture->records->pdata[0])->occlusion_level_count == 0)
        return _("Camera rays find only what is seen, so there is no overdraw and nothing to cull.");
    return pail_overlay_description(kind);
}

static void show_culling(PailOverlayPanel *self, const PailViewPicture *picture, bool shown)
{
    PailPanel *panel = PAIL_PANEL(self);
    bool trees = shown && !pail_overlay_shows_overdraw(picture, pail_panel_options(panel));
    gtk_widget_set_visible(self->overdraw_row, shown);
    gtk_widget_set_visible(self->level_row, trees);
    gtk_widget_set_visible(self->culled_row, trees);
    gtk_widget_set_visible(self->obstacles, shown);
    pail_cost_list_show(self->transparent, pail_panel_document(panel), PAIL_COST_TRANSPARENCY);
    pail_cost_list_show(self->loose, pail_panel_document(panel), PAIL_COST_LOOSE_BOUND);
    if (shown && picture->records->len > 0)
        gtk_adjustment_set_upper(self->level, pail_overlay_deepest_level(picture));
}

static void refresh(PailPanel *panel)
{
    PailOverlayPanel *self = PAIL_OVERLAY_PANEL(panel);
    PailViewPicture *picture = pail_document_picture(pail_panel_document(panel));
    const PailViewOptions *options = pail_panel_options(panel);
    PailOverlayKind kind = options->overlay;
    gtk_label_set_label(self->title, kind == PAIL_OVERLAY_NONE ? _("No Overlay") : pail_overlay_label(kind));
    gtk_label_set_label(self->description, describe(pail_panel_document(panel), kind));

    if (!picture || !pail_overlay_is_offered(kind, picture))
        kind = PAIL_OVERLAY_NONE;
    bind_opacity(self, kind);
    gtk_widget_set_visible(self->controls, kind != PAIL_OVERLAY_NONE);
    show_culling(self, picture, kind == PAIL_OVERLAY_OCCLUSION);
    gtk_widget_set_visible(self->stage_row, kind == PAIL_OVERLAY_TIMING);
    gtk_widget_set_visible(self->timing_box, kind == PAIL_OVERLAY_TIMING);
    bool counted = kind == PAIL_OVERLAY_RAYS && pail_overlay_counts_tests(picture);
    bool countable =
        kind == PAIL_OVERLAY_RAYS && picture->scene && pail_picture_counter(picture, "rays.count") > 0;
    gtk_widget_set_visible(self->count_row,
                           (countable && !counted) || (kind == PAIL_OVERLAY_RAYS && options->count_tests));
    gtk_widget_set_visible(self->rays_row, counted);

    if (kind == PAIL_OVERLAY_TIMING) {
        pail_bucket_list_show(self->slowest, picture, options);
        gtk_drawing_area_set_content_height(self->timeline,
                                            CLAMP(18 * picture->frame->thread_count, 36, 144));
        gtk_widget_queue_draw(GTK_WIDGET(self->timeline));
    }
    GArray *facts = pail_facts_new();
    if (picture)
        pail_overlay_add_facts(facts, picture, options);
    pail_fact_list_set(self->facts, facts);
}

static void attach(PailPanel *panel)
{
    PailOverlayPanel *self = PAIL_OVERLAY_PANEL(panel);
    pail_panel_bind(panel, "occlusion-level", self->level, "value");
    pail_panel_bind(panel, "show-overdraw", self->overdraw_switch, "active");
    pail_panel_bind(panel, "stage", self->stage_row, "selected");
    pail_panel_bind(panel, "ray-tests", self->rays_row, "selected");
}

static void pail_overlay_panel_class_init(PailOverlayPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    PAIL_PANEL_CLASS(class)->attach = attach;
    PAIL_PANEL_CLASS(class)->refresh = refresh;
    g_type_ensure(PAIL_TYPE_FACT_LIST);
    g_type_ensure(PAIL_TYPE_BUCKET_LIST);
    g_type_ensure(PAIL_TYPE_COST_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("overlay_panel.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, title);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, description);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, controls);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, overdraw_row);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, overdraw_switch);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, obstacles);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, transparent);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, loose);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, level_row);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, culled_row);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, stage_row);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, count_row);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, rays_row);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, timing_box);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, opacity);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, level);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, stages);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, timeline);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, facts);
    gtk_widget_class_bind_template_child(widget_class, PailOverlayPanel, slowest);
    gtk_widget_class_bind_template_callback(widget_class, on_timeline_pressed);
}

static void pail_overlay_panel_init(PailOverlayPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_drawing_area_set_draw_func(self->timeline, draw_timeline, self, NULL);
    for (int stage = 0; stage <= PAIL_STAGE_COUNT; stage++)
        gtk_string_list_append(self->stages, pail_stage_label(stage));
}
