/* Gathers buckets and their records into a picture. */
#include "model/picture.h"

#include "model/deferred_free.h"
#include "model/rig.h"

#include <math.h>
#include <string.h>

/* Bounds the search by name, whatever a stream sends. */
enum { MOST_TOTALS = 256 };

enum { RELEASE_STEP_BYTES = 4 << 20 };

static size_t pixel_bytes(const PailViewPicture *picture)
{
    return sizeof(float) * picture->frame->channel_count * pail_rect_width(picture->window) *
           pail_rect_height(picture->window);
}

static bool lies_over(const PailFrameInfo *frame, const PailViewPicture *earlier)
{
    return earlier && earlier->frame->width == frame->width && earlier->frame->height == frame->height &&
           earlier->frame->channel_count == frame->channel_count &&
           pail_rect_encloses(earlier->window, frame->crop);
}

static PailViewPicture *new_without_pixels(const PailFrameInfo *frame)
{
    PailViewPicture *picture = g_atomic_rc_box_new0(PailViewPicture);
    picture->frame = pail_memory_pool_copy_deep(&picture->pool, &pail_frame_layout, frame);
    picture->started = g_date_time_new_now_local();
    picture->records = g_ptr_array_new();
    picture->extents = g_array_new(FALSE, FALSE, sizeof(PailArea));
    picture->working = g_array_new(FALSE, FALSE, sizeof(PailRect));
    picture->strips = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    picture->totals = g_array_new(FALSE, FALSE, sizeof(PailCounter));
    picture->nearest = INFINITY;
    picture->farthest = -INFINITY;
    picture->window = frame->crop;
    return picture;
}

PailViewPicture *pail_picture_new_for_edit(const PailFrameInfo *frame)
{
    g_autoptr(PailViewPicture) picture = new_without_pixels(frame);
    picture->pixels = g_try_malloc(MAX(pixel_bytes(picture), sizeof(float)));
    return picture->pixels ? g_steal_pointer(&picture) : NULL;
}

PailViewPicture *pail_picture_new(const PailFrameInfo *frame, const PailViewPicture *backdrop)
{
    g_autoptr(PailViewPicture) picture = new_without_pixels(frame);
    bool seeded = lies_over(frame, backdrop);
    if (seeded)
        picture->window = backdrop->window;
    picture->pixels = g_try_malloc0(MAX(pixel_bytes(picture), sizeof(float)));
    if (!picture->pixels)
        return NULL;
    if (seeded)
        memcpy(picture->pixels, backdrop->pixels, pixel_bytes(picture));
    if (seeded && !pail_rect_encloses(frame->crop, picture->window)) {
        picture->has_errors = backdrop->has_errors;
        picture->nearest = backdrop->nearest;
        picture->farthest = backdrop->farthest;
    }
    return g_steal_pointer(&picture);
}

static void free_remains(void *data)
{
    g_autofree PailViewPicture *picture = data;
    /* A step at a time, because other threads can map no memory while the kernel takes some back. */
    for (size_t bytes = pixel_bytes(picture); picture->pixels && bytes > RELEASE_STEP_BYTES;
         bytes -= RELEASE_STEP_BYTES)
        picture->pixels = g_realloc(picture->pixels, bytes);
    g_free(picture->pixels);
    g_free(picture->title);
    g_free(picture->scene);

    g_date_time_unref(picture->started);
    g_ptr_array_unref(picture->records);
    g_array_unref(picture->extents);
    g_array_unref(picture->working);
    g_hash_table_unref(picture->strips);
    g_array_unref(picture->totals);
    pail_memory_pool_clear(&picture->pool);
}

static void discard(void *picture)
{
    pail_deferred_free(g_memdup2(picture, sizeof(PailViewPicture)), free_remains);
}

void pail_picture_unref(PailViewPicture *picture)
{
    g_atomic_rc_box_release_full(picture, discard);
}

void pail_picture_continue_from(PailViewPicture *picture, PailViewPicture *earlier)
{
    pail_assert(picture->state == PAIL_PICTURE_RENDERING && picture->records->len == 0);
    float *pixels = !lies_over(picture->frame, earlier) ? NULL
                    : earlier->is_transient             ? earlier->pixels
                                                        : g_try_malloc(pixel_bytes(earlier));
    if (!pixels) {
        memset(picture->pixels, 0, pixel_bytes(picture));
        return;
    }
    if (!earlier->is_transient)
        memcpy(pixels, earlier->pixels, pixel_bytes(earlier));
    g_free(picture->pixels);
    picture->pixels = pixels;
    picture->window = earlier->window;
    picture->keeps_depths =
        (earlier->keeps_depths || pail_picture_is_exact(earlier)) &&
        pail_floats_equal(picture->frame->world_to_screen, earlier->frame->world_to_screen, 16);
    if (picture->keeps_depths) {
        picture->nearest = earlier->nearest;
        picture->farthest = earlier->farthest;
    }
    if (earlier->is_transient) {
        earlier->pixels = NULL;
        earlier->window = (PailRect){0};
    }
}

void pail_picture_begin_bucket(PailViewPicture *picture, PailRect rect)
{
    if ((int)picture->working->len < 4 * picture->frame->thread_count + 16)
        g_array_append_val(picture->working, rect);
}

static void end_working(PailViewPicture *picture, PailRect rect)
{
    for (guint i = picture->working->len; i-- > 0;)
        if (memcmp(&g_array_index(picture->working, PailRect, i), &rect, sizeof rect) == 0)
            g_array_remove_index_fast(picture->working, i);
}

/* A row at a time, so that it is still in the cache for each step. */
static void store_pixels(PailViewPicture *picture, PailRect rect, float *pixels, bool keeps_depths)
{
    const int z = pail_picture_channel(picture, "z"), step = picture->frame->channel_count;
    const size_t length = (size_t)pail_rect_width(rect) * step;
    float nearest = picture->nearest, farthest = picture->farthest;
    for (int y = rect.y0; y < rect.y1; y++, pixels += length) {
        float *row = picture->pixels + pail_picture_offset(picture, rect.x0, y);
        if (z >= 0 && keeps_depths)
            for (size_t i = z; i < length; i += step)
                pixels[i] = row[i];
        memcpy(row, pixels, length * sizeof *row);
        for (size_t i = z; z >= 0 && !keeps_depths && i < length; i += step) {
            if (pail_depth_is_surface(row[i])) {
                nearest = MIN(nearest, row[i]);
                farthest = MAX(farthest, row[i]);
            }
        }
    }
    picture->nearest = nearest;
    picture->farthest = farthest;
}

/* Records list their counters in the same order, so the search starts where the name was last time. */
static const PailCounter *find_counter(const PailCounter *counters, int count, const char *name, int start)
{
    for (int i = 0; i < count; i++) {
        const PailCounter *counter = &counters[(start + i) % count];
        if (strcmp(counter->name, name) == 0)
            return counter;
    }
    return NULL;
}

static void add_to_totals(PailViewPicture *picture, const PailBucketRecord *record)
{
    GArray *totals = picture->totals;
    for (int i = 0; i < record->counter_count; i++) {
        const PailCounter *counter = &record->counters[i];
        const PailCounter *all = (const PailCounter *)totals->data;
        const PailCounter *total = find_counter(all, totals->len, counter->name, i);
        if (total)
            g_array_index(totals, PailCounter, total - all).value += counter->value;
        else if (totals->len < MOST_TOTALS)
            g_array_append_vals(totals, counter, 1);
    }
}

/* A rough bucket's counter says how far the frame is when its round ends. A mere preview has none. */
static void add_rough_progress(PailViewPicture *picture, const PailBucketRecord *record)
{
    double end = MIN(pail_record_counter(record, "progress"), 1);
    if (end > picture->round_end) {
        picture->round_start = picture->round_end;
        picture->round_end = end;
    }
    double step = (picture->round_end - picture->round_start) / MAX(picture->frame->bucket_count, 1);
    picture->rough_progress = MIN(picture->rough_progress + step, picture->round_end);
}

void pail_picture_add_bucket(PailViewPicture *picture, PailBucketRecord *record, float *pixels,
                             PailMemoryPool *pool)
{
    end_working(picture, record->rect);
    if (pail_rect_is_empty(record->rect) || !pail_rect_encloses(picture->window, record->rect))
        return;
    /* The range of the depths that were kept is not that of the final ones, if an object has moved. */
    if (!record->rough && picture->keeps_depths && picture->records->len == 0) {
        picture->nearest = INFINITY;
        picture->farthest = -INFINITY;
    }
    store_pixels(picture, record->rect, pixels, record->rough && picture->keeps_depths);
    picture->seconds = MAX(picture->seconds, record->end);
    if (record->rough)
        add_rough_progress(picture, record);
    if (record->rough || (int)picture->records->len >= picture->frame->bucket_count)
        return;
    pail_memory_pool_adopt(&picture->pool, pool);
    g_ptr_array_add(picture->records, record);
    PailArea extent = pail_record_extent(record);
    g_array_append_val(picture->extents, extent);
    add_to_totals(picture, record);

    /* A stream does not say what its renderer offers, but its records show it. */
    if (!picture->command)
        picture->features |= (record->sampled.x1 > record->sampled.x0 ? PAIL_FEATURE_OVERLAP : 0) |
                             (record->occlusion_level_count > 0 ? PAIL_FEATURE_OCCLUSION : 0) |
                             (pail_record_counter(record, "rays.count") > 0 ? PAIL_FEATURE_RAYS : 0);
}

void pail_picture_change_strip(PailViewPicture *picture, const PailStrip *strip)
{
    void *key = GINT_TO_POINTER(strip->id);
    const PailStrip *known = g_hash_table_lookup(picture->strips, key);
    if (known)
        picture->strip_bytes -= known->bytes;
    if (strip->readers <= 0) {
        g_hash_table_remove(picture->strips, key);
        return;
    }
    g_hash_table_insert(picture->strips, key, g_memdup2(strip, sizeof *strip));
    picture->strip_bytes += strip->bytes;
    picture->peak_strip_bytes = MAX(picture->peak_strip_bytes, picture->strip_bytes);
}

void pail_picture_finish(PailViewPicture *picture, const PailFrameSummary *summary, PailMemoryPool *pool)
{
    if (picture->state != PAIL_PICTURE_RENDERING)
        return;
    picture->state = summary && !summary->cancelled ? PAIL_PICTURE_COMPLETE : PAIL_PICTURE_CANCELLED;
    g_array_set_size(picture->working, 0);
    if (summary) {
        pail_memory_pool_adopt(&picture->pool, pool);
        picture->summary = summary;
        picture->seconds = MAX(picture->seconds, summary->render_seconds);
    }
}

int pail_picture_channel(const PailViewPicture *picture, const char *name)
{
    for (int i = 0; i < picture->frame->channel_count; i++)
        if (strcmp(picture->frame->channel_names[i], name) == 0)
            return i;
    return -1;
}

const PailBucketRecord *pail_picture_bucket_at(const PailViewPicture *picture, int x, int y)
{
    for (guint i = 0; i < picture->records->len; i++) {
        const PailBucketRecord *record = picture->records->pdata[i];
        if (pail_rect_contains(record->rect, x, y))
            return record;
    }
    return NULL;
}

/* A relit frame's summary counts only what the edit did again, but its records count all that made it. */
double pail_picture_counter(const PailViewPicture *picture, const char *name)
{
    const PailFrameSummary *summary = picture->summary;
    const PailCounter *told =
        summary ? find_counter(summary->counters, summary->counter_count, name, 0) : NULL;
    const PailCounter *summed =
        find_counter((const PailCounter *)picture->totals->data, picture->totals->len, name, 0);
    return MAX(told ? told->value : 0, summed ? summed->value : 0);
}

double pail_picture_sum_stages(const PailViewPicture *picture, double stages[PAIL_STAGE_COUNT])
{
    double total = 0;
    memset(stages, 0, PAIL_STAGE_COUNT * sizeof *stages);
    for (guint i = 0; i < picture->records->len; i++) {
        const PailBucketRecord *record = picture->records->pdata[i];
        total += pail_bucket_seconds(record);
        for (int stage = 0; stage < PAIL_STAGE_COUNT; stage++)
            stages[stage] += record->stage_seconds[stage];
    }
    return total;
}

const PailFrameCosts *pail_picture_costs(const PailViewPicture *picture)
{
    return picture->summary ? picture->summary->costs : NULL;
}

const PailFrameCost *pail_picture_costs_of_kind(const PailViewPicture *picture, PailCostKind kind, int *count)
{
    const PailFrameCosts *costs = pail_picture_costs(picture);
    const PailFrameCost *first = NULL;
    *count = 0;
    for (int i = 0; costs && i < costs->count; i++)
        if (costs->items[i].kind == kind && ++*count == 1)
            first = &costs->items[i];
    return first;
}

bool pail_picture_is_exact(const PailViewPicture *picture)
{
    return picture->state == PAIL_PICTURE_COMPLETE &&
           (int)picture->records->len >= picture->frame->bucket_count;
}

double pail_picture_progress(const PailViewPicture *picture)
{
    double finished = (double)picture->records->len / MAX(picture->frame->bucket_count, 1);
    return finished + (1 - finished) * picture->rough_progress;
}

size_t pail_picture_bytes(const PailViewPicture *picture)
{
    return pixel_bytes(picture) + picture->pool.bytes;
}

double pail_cost_counter(const PailFrameCost *cost, const char *name)
{
    const PailCounter *counter = find_counter(cost->counters, cost->counter_count, name, 0);
    return counter ? counter->value : 0;
}

double pail_record_counter(const PailBucketRecord *record, const char *name)
{
    const PailCounter *counter = find_counter(record->counters, record->counter_count, name, 0);
    return counter ? counter->value : 0;
}

PailArea pail_record_extent(const PailBucketRecord *record)
{
    PailArea extent = pail_area_from_rect(record->rect);
    if (record->sampled.x1 > record->sampled.x0)
        extent = pail_area_union(extent, record->sampled);
    for (int i = 0; i < record->strips_taken_count; i++)
        extent = pail_area_union(extent, record->strips_taken[i].area);
    return extent;
}
