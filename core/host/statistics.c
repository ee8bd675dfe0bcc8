/* Collects records and writes them as JSON. docs/command-line.md lists the keys. */
#include "host/statistics.h"

#include "host/plugins.h"

#include <json-glib/json-glib.h>
#include <math.h>
#include <pail/host.h>
#include <string.h>

/* Everything recorded is a list of numbers with dotted names: a GArray of PailCounter. */
typedef struct {
    GArray *figures;
    PailRect crop;
    bool cancelled;
    GArray *buckets;   /* of Bucket */
    JsonObject *costs; /* or NULL */
} Frame;

typedef struct {
    int index;
    PailRect rect;
    GArray *figures;
} Bucket;

struct PailStatistics {
    GMutex lock;
    const char *renderer_name;
    GStringChunk *names;
    GArray *frames;   /* of Frame */
    GPtrArray *edits; /* of figures */
};

static void clear_bucket(void *bucket)
{
    g_array_unref(((Bucket *)bucket)->figures);
}

static void clear_frame(void *frame)
{
    g_array_unref(((Frame *)frame)->figures);
    g_array_unref(((Frame *)frame)->buckets);
    g_clear_pointer(&((Frame *)frame)->costs, json_object_unref);
}

PailStatistics *pail_statistics_new(const char *renderer_name)
{
    PailStatistics *statistics = g_new0(PailStatistics, 1);
    g_mutex_init(&statistics->lock);
    statistics->renderer_name = renderer_name;
    statistics->names = g_string_chunk_new(1024);
    statistics->frames = g_array_new(false, false, sizeof(Frame));
    g_array_set_clear_func(statistics->frames, clear_frame);
    statistics->edits = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return statistics;
}

void pail_statistics_free(PailStatistics *statistics)
{
    g_array_unref(statistics->frames);
    g_ptr_array_unref(statistics->edits);
    g_string_chunk_free(statistics->names);
    g_mutex_clear(&statistics->lock);
    g_free(statistics);
}

/* ---- Recording */

static GArray *figures_new(void)
{
    return g_array_new(false, false, sizeof(PailCounter));
}

static void add_figure(GArray *figures, const char *lasting_name, double value)
{
    g_array_append_vals(figures, &(PailCounter){lasting_name, value}, 1);
}

static void add_work(PailStatistics *statistics, GArray *figures, const double *stage_seconds,
                     const PailCounter *counters, int counter_count)
{
    static const char *const stage_names[PAIL_STAGE_COUNT] = {
        "stage_seconds.split",  "stage_seconds.dice",   "stage_seconds.shade",
        "stage_seconds.sample", "stage_seconds.filter", "stage_seconds.trace",
    };
    for (int stage = 0; stage < PAIL_STAGE_COUNT; stage++)
        add_figure(figures, stage_names[stage], stage_seconds[stage]);
    for (int i = 0; i < counter_count; i++)
        add_figure(figures, g_string_chunk_insert_const(statistics->names, counters[i].name),
                   counters[i].value);
}

/* getrusage() would count the memory of the program that started this one. */
static double peak_memory_bytes(void)
{
    g_autofree char *status = NULL;
    g_file_get_contents("/proc/self/status", &status, NULL, NULL);
    const char *line = status ? strstr(status, "VmHWM:") : NULL;
    return line ? g_ascii_strtod(line + strlen("VmHWM:"), NULL) * 1024 : NAN;
}

static Frame *last_frame(PailStatistics *statistics)
{
    return &g_array_index(statistics->frames, Frame, statistics->frames->len - 1);
}

void pail_statistics_begin_frame(PailStatistics *statistics, const PailFrameInfo *frame)
{
    Frame record = {figures_new(), frame->crop, false, g_array_new(false, false, sizeof(Bucket)), NULL};
    g_array_set_clear_func(record.buckets, clear_bucket);
    add_figure(record.figures, "number", frame->number);
    add_figure(record.figures, "width", frame->width);
    add_figure(record.figures, "height", frame->height);
    add_figure(record.figures, "threads", frame->thread_count);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statistics->lock);
    g_array_append_val(statistics->frames, record);
}

void pail_statistics_add_bucket(PailStatistics *statistics, const PailBucketRecord *record)
{
    Bucket bucket = {record->index, record->rect, figures_new()};
    add_figure(bucket.figures, "thread", record->thread);
    add_figure(bucket.figures, "start", record->start);
    add_figure(bucket.figures, "seconds", pail_bucket_seconds(record));
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statistics->lock);
    add_work(statistics, bucket.figures, record->stage_seconds, record->counters, record->counter_count);
    g_array_append_val(last_frame(statistics)->buckets, bucket);
}

static int compare_buckets(const void *a, const void *b)
{
    return ((const Bucket *)a)->index - ((const Bucket *)b)->index;
}

static JsonObject *costs_to_object(const PailFrameCosts *costs);

void pail_statistics_end_frame(PailStatistics *statistics, const PailFrameSummary *summary)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statistics->lock);
    Frame *frame = last_frame(statistics);
    frame->cancelled = summary->cancelled;
    frame->costs = summary->costs ? costs_to_object(summary->costs) : NULL;
    g_array_sort(frame->buckets, compare_buckets);
    add_figure(frame->figures, "parse_seconds", summary->parse_seconds);
    add_figure(frame->figures, "render_seconds", summary->render_seconds);
    add_figure(frame->figures, "peak_memory_bytes", peak_memory_bytes());
    add_work(statistics, frame->figures, summary->stage_seconds, summary->counters, summary->counter_count);
}

void pail_statistics_add_edit(PailStatistics *statistics, double seconds, const PailFrameSummary *summary,
                              guint most)
{
    GArray *figures = figures_new();
    add_figure(figures, "seconds", seconds);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statistics->lock);
    add_work(statistics, figures, summary->stage_seconds, summary->counters, summary->counter_count);
    if (statistics->edits->len == most)
        g_ptr_array_remove_index(statistics->edits, 0);
    g_ptr_array_add(statistics->edits, figures);
}

/* ---- JSON */

static void set_figure(JsonObject *object, const char *name, double value)
{
    for (const char *dot; (dot = strchr(name, '.')); name = dot + 1) {
        g_autofree char *group = g_strndup(name, dot - name);
        JsonNode *member = json_object_get_member(object, group);
        if (!member || !JSON_NODE_HOLDS_OBJECT(member))
            json_object_set_object_member(object, group, json_object_new());
        object = json_object_get_object_member(object, group);
    }
    if (!isfinite(value))
        json_object_set_null_member(object, name);
    else if (value == floor(value) && fabs(value) < 0x1p53)
        json_object_set_int_member(object, name, (gint64)value);
    else
        json_object_set_double_member(object, name, value);
}

static JsonObject *figures_to_object(const GArray *figures)
{
    JsonObject *object = json_object_new();
    for (guint i = 0; i < figures->len; i++) {
        PailCounter figure = g_array_index(figures, PailCounter, i);
        set_figure(object, figure.name, figure.value);
    }
    return object;
}

static JsonObject *rect_to_object(PailRect rect)
{
    JsonObject *object = json_object_new();
    json_object_set_int_member(object, "x", rect.x0);
    json_object_set_int_member(object, "y", rect.y0);
    json_object_set_int_member(object, "width", rect.x1 - rect.x0);
    json_object_set_int_member(object, "height", rect.y1 - rect.y0);
    return object;
}

/* Names are whatever bytes the scene has, and JSON must be UTF-8. */
static void set_name(JsonObject *object, const char *key, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    json_object_set_string_member(object, key, valid);
}

static JsonObject *cost_to_object(const PailFrameCost *cost)
{
    JsonObject *object = json_object_new(), *settings = json_object_new();
    set_name(object, "name", cost->name);
    if (cost->shader)
        set_name(object, "shader", cost->shader);
    if (cost->kind <= PAIL_COST_SHADER)
        set_figure(object, "seconds", cost->seconds);
    for (int i = 0; i < cost->counter_count; i++)
        set_figure(object, cost->counters[i].name, cost->counters[i].value);
    for (int i = 0; i < cost->setting_count; i++)
        set_figure(settings, cost->settings[i].name, cost->settings[i].value);
    json_object_set_object_member(object, "settings", settings);
    return object;
}

static JsonObject *costs_to_object(const PailFrameCosts *costs)
{
    static const char *const keys[PAIL_COST_KIND_COUNT] = {"lights", "objects", "shaders", "transparent",
                                                           "loose_bounds"};
    JsonObject *object = json_object_new();
    set_figure(object, "seconds", costs->seconds);
    for (PailCostKind kind = 0; kind < PAIL_COST_KIND_COUNT; kind++) {
        JsonArray *list = json_array_new();
        for (int i = 0; i < costs->count; i++)
            if (costs->items[i].kind == kind)
                json_array_add_object_element(list, cost_to_object(&costs->items[i]));
        json_object_set_array_member(object, keys[kind], list);
    }
    return object;
}

static JsonObject *frame_to_object(const Frame *frame)
{
    JsonArray *buckets = json_array_sized_new(frame->buckets->len);
    for (guint i = 0; i < frame->buckets->len; i++) {
        const Bucket *bucket = &g_array_index(frame->buckets, Bucket, i);
        JsonObject *entry = figures_to_object(bucket->figures);
        json_object_set_int_member(entry, "index", bucket->index);
        json_object_set_object_member(entry, "rect", rect_to_object(bucket->rect));
        json_array_add_object_element(buckets, entry);
    }
    JsonObject *object = figures_to_object(frame->figures);
    json_object_set_boolean_member(object, "cancelled", frame->cancelled);
    json_object_set_object_member(object, "crop", rect_to_object(frame->crop));
    if (frame->costs)
        json_object_set_object_member(object, "costs", json_object_ref(frame->costs));
    json_object_set_array_member(object, "buckets", buckets);
    return object;
}

char *pail_statistics_to_json(PailStatistics *statistics)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statistics->lock);
    JsonArray *frames = json_array_new();
    for (guint i = 0; i < statistics->frames->len; i++)
        json_array_add_object_element(frames, frame_to_object(&g_array_index(statistics->frames, Frame, i)));
    JsonArray *edits = json_array_new();
    for (guint i = 0; i < statistics->edits->len; i++)
        json_array_add_object_element(edits, figures_to_object(statistics->edits->pdata[i]));

    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "version", PAIL_VERSION);
    json_object_set_string_member(object, "renderer", statistics->renderer_name);
    json_object_set_array_member(object, "frames", frames);
    json_object_set_array_member(object, "edits", edits);
    g_autoptr(JsonNode) root = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(root, object);
    return json_to_string(root, true);
}

char *pail_host_export_statistics(const char *renderer_name, const PailFrameInfo *frame,
                                  const PailBucketRecord *const *records, int record_count,
                                  const PailFrameSummary *summary)
{
    PailStatistics *statistics = pail_statistics_new(renderer_name);
    pail_statistics_begin_frame(statistics, frame);
    for (int i = 0; i < record_count; i++)
        pail_statistics_add_bucket(statistics, records[i]);
    PailFrameSummary whole;
    pail_copy_sized(&whole, sizeof whole, summary);
    pail_statistics_end_frame(statistics, &whole);
    char *json = pail_statistics_to_json(statistics);
    pail_statistics_free(statistics);
    return json;
}
