/* One picture of the history: a thumbnail, when and how it was made, and what can be done with it. */
#include "ui/history_row.h"

#include <glib/gi18n.h>
#include <math.h>

#include "paint/caption.h"
#include "paint/facts.h"
#include "ui/panel.h"
#include "ui/resources.h"
#include "ui/tiles.h"

enum { THUMBNAIL_WIDTH = 64, THUMBNAIL_HEIGHT = 40 };

struct _PailHistoryRow { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkListBoxRow parent;
    GtkPicture *thumbnail;
    GtkLabel *title, *subtitle;
    GtkWidget *shown_mark, *reference_button, *forget_button;

    guint number;
    bool has_final_thumbnail;
};

G_DEFINE_FINAL_TYPE(PailHistoryRow, pail_history_row, GTK_TYPE_LIST_BOX_ROW)

static void paint_thumbnail(PailHistoryRow *self, const PailViewPicture *picture)
{
    PailRect window = picture->window;
    double zoom = MIN((double)THUMBNAIL_WIDTH / pail_rect_width(window),
                      (double)THUMBNAIL_HEIGHT / pail_rect_height(window));
    int x = (int)round((window.x0 + window.x1) * zoom / 2) - THUMBNAIL_WIDTH / 2;
    int y = (int)round((window.y0 + window.y1) * zoom / 2) - THUMBNAIL_HEIGHT / 2;
    g_autofree PailPainter *painter = g_new0(PailPainter, 1);
    pail_painter_prepare(painter, &(PailViewOptions){.gamma = 1}, picture, NULL);
    PailRect zoomed = {x, y, x + THUMBNAIL_WIDTH, y + THUMBNAIL_HEIGHT};
    g_autoptr(GdkTexture) texture = pail_texture_from_surface(pail_painter_paint(painter, zoom, zoomed));
    gtk_picture_set_paintable(self->thumbnail, GDK_PAINTABLE(texture));
}

static char *describe_outcome(const PailViewPicture *picture)
{
    if (picture->state == PAIL_PICTURE_RENDERING)
        return pail_format_share(pail_picture_progress(picture));
    if (!pail_picture_is_exact(picture))
        return g_strdup(_("Stopped"));
    return picture->has_errors ? g_strdup(_("With errors")) : pail_format_seconds(picture->seconds);
}

void pail_history_row_update(PailHistoryRow *row, PailDocument *document)
{
    const PailHistory *history = pail_document_history(document);
    const PailViewPicture *picture = pail_history_find(history, row->number);
    g_autofree char *time = g_date_time_format(picture->started, "%X");
    g_autofree char *outcome = describe_outcome(picture);
    g_autofree char *subtitle = g_strdup_printf("%s · %s", time, outcome);
    g_autofree char *title = pail_caption_name(document, picture);
    gtk_label_set_label(row->title, title);
    gtk_label_set_label(row->subtitle, subtitle);
    gtk_widget_set_visible(row->shown_mark, picture == history->shown);
    pail_widget_set_css_class(row->reference_button, "suggested-action", picture == history->reference);
    pail_widget_set_css_class(row->reference_button, "flat", picture != history->reference);
    if (!row->has_final_thumbnail)
        paint_thumbnail(row, picture);
    row->has_final_thumbnail = picture->state != PAIL_PICTURE_RENDERING;
}

static void set_action(void *widget, const char *action, guint number)
{
    gtk_actionable_set_action_target(widget, "u", number);
    gtk_actionable_set_action_name(widget, action);
}

PailHistoryRow *pail_history_row_new(guint number)
{
    PailHistoryRow *self = g_object_new(PAIL_TYPE_HISTORY_ROW, NULL);
    self->number = number;
    set_action(self, "win.show-picture", number);
    set_action(self->reference_button, "win.toggle-reference", number);
    set_action(self->forget_button, "win.forget-picture", number);
    return self;
}

guint pail_history_row_number(PailHistoryRow *row)
{
    return row->number;
}

static void pail_history_row_class_init(PailHistoryRowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("history_row.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailHistoryRow, thumbnail);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryRow, title);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryRow, subtitle);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryRow, shown_mark);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryRow, reference_button);
    gtk_widget_class_bind_template_child(widget_class, PailHistoryRow, forget_button);
}

static void pail_history_row_init(PailHistoryRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
