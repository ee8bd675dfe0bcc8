/* A table of the slowest buckets. Each item is a GObject that carries a Row. */
#include "ui/bucket_list.h"

#include <glib/gi18n.h>

#include "paint/charts.h"
#include "paint/overlay.h"
#include "ui/resources.h"

enum { MAX_ROWS = 20 };

typedef enum { COLUMN_INDEX, COLUMN_THREAD, COLUMN_START, COLUMN_TIME, COLUMN_COUNT } Column;

typedef struct {
    double values[COLUMN_COUNT];
    PailRect rect;
} Row;

struct _PailBucketList { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    AdwBin parent;
    GtkColumnView *table;
    GListStore *store;
    GtkSortListModel *sorted;

    guint shown_number; /* these three tell whether the rows still hold */
    guint shown_count;
    int shown_stage;
};

G_DEFINE_FINAL_TYPE(PailBucketList, pail_bucket_list, ADW_TYPE_BIN)

static const Row *row_of(const void *item)
{
    return g_object_get_data(G_OBJECT(item), "row");
}

static GObject *new_item(const PailBucketRecord *record, const PailViewOptions *options)
{
    Row row = {{record->index, record->thread + 1, record->start, pail_overlay_seconds(record, options)},
               record->rect};
    GObject *item = g_object_new(G_TYPE_OBJECT, NULL);
    g_object_set_data_full(item, "row", g_memdup2(&row, sizeof row), g_free);
    return item;
}

void pail_bucket_list_show(PailBucketList *list, const PailViewPicture *picture,
                           const PailViewOptions *options)
{
    /* Rows that moved under the pointer could not be clicked. */
    guint count = picture->state == PAIL_PICTURE_RENDERING ? 0 : MAX_ROWS;
    if (list->shown_number == picture->number && list->shown_count == count &&
        list->shown_stage == options->stage)
        return;
    list->shown_number = picture->number;
    list->shown_count = count;
    list->shown_stage = options->stage;

    g_autoptr(GPtrArray) slowest = pail_slowest_buckets(picture, options, count);
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_object_unref);
    for (guint i = 0; i < slowest->len; i++)
        g_ptr_array_add(items, new_item(slowest->pdata[i], options));
    g_list_store_splice(list->store, 0, g_list_model_get_n_items(G_LIST_MODEL(list->store)), items->pdata,
                        items->len);
}

static void on_activate(PailBucketList *self, guint position)
{
    g_autoptr(GObject) item = g_list_model_get_item(G_LIST_MODEL(self->sorted), position);
    PailRect rect = row_of(item)->rect;
    gtk_widget_activate_action(GTK_WIDGET(self), "win.reveal-bucket", "(ii)", rect.x0, rect.y0);
}

static void set_up_cell(G_GNUC_UNUSED void *column, GtkListItem *cell)
{
    gtk_list_item_set_child(cell, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, NULL));
}

static void bind_cell(void *data, GtkListItem *cell)
{
    Column column = GPOINTER_TO_INT(data);
    double value = row_of(gtk_list_item_get_item(cell))->values[column];
    g_autofree char *text = column >= COLUMN_START ? pail_format_seconds(value) : pail_format_count(value);
    gtk_label_set_label(GTK_LABEL(gtk_list_item_get_child(cell)), text);
}

static int compare_items(const void *a, const void *b, void *column)
{
    double left = row_of(a)->values[GPOINTER_TO_INT(column)],
           right = row_of(b)->values[GPOINTER_TO_INT(column)];
    return (left > right) - (left < right);
}

static void add_column(PailBucketList *self, Column index, const char *title)
{
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(set_up_cell), GINT_TO_POINTER(index));
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(bind_cell), GINT_TO_POINTER(index));

    g_autoptr(GtkColumnViewColumn) column = gtk_column_view_column_new(title, factory);
    g_autoptr(GtkSorter) sorter =
        GTK_SORTER(gtk_custom_sorter_new(compare_items, GINT_TO_POINTER(index), NULL));
    gtk_column_view_column_set_sorter(column, sorter);
    gtk_column_view_column_set_expand(column, TRUE);
    gtk_column_view_append_column(self->table, column);
    if (index == COLUMN_TIME)
        gtk_column_view_sort_by_column(self->table, column, GTK_SORT_DESCENDING);
}

static void pail_bucket_list_class_init(PailBucketListClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, PAIL_RESOURCE("bucket_list.ui"));
    gtk_widget_class_bind_template_child(widget_class, PailBucketList, table);
    gtk_widget_class_bind_template_child(widget_class, PailBucketList, store);
    gtk_widget_class_bind_template_child(widget_class, PailBucketList, sorted);
    gtk_widget_class_bind_template_callback(widget_class, on_activate);
}

static void pail_bucket_list_init(PailBucketList *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_sort_list_model_set_sorter(self->sorted, gtk_column_view_get_sorter(self->table));
    add_column(self, COLUMN_INDEX, _("Bucket"));
    add_column(self, COLUMN_THREAD, _("Thread"));
    add_column(self, COLUMN_START, _("Start"));
    add_column(self, COLUMN_TIME, _("Time"));
}
