/* Packs buckets for a driver, and gathers them into rows if it wants scanline order.
 *
 * Workers pack in parallel. Whichever finds rows complete and the driver idle delivers them while the others
 * render on, so compression overlaps the render, and only unfinished rows take memory. A concurrent driver
 * gets each bucket from its worker, with no lock. */
#include "host/display.h"

#include <pail/host.h>
#include <stdatomic.h>
#include <string.h>

#include "host/dspy_parameters.h"
#include "host/packing.h"

/* Past this many complete rows, workers wait for a busy driver rather than run further ahead. */
enum { MAX_WAITING_ROWS = 256 };

typedef struct {
    unsigned char *bytes;
    int filled; /* pixels */
} Row;

struct PailOpenDisplay {
    PailDriver driver;
    PtDspyImageHandle handle;
    char *name, *type;
    char *scene_file; /* that holds the request, or NULL */
    PailTarget target;
    PailGuard *guard; /* or NULL */
    PailDiagnostics *diagnostics;
    PailOutputFile *file; /* or NULL */
    GArray *parameters;
    GPtrArray *channel_names;
    PtDspyDevFormat *format;
    PailViewTransform view;
    PailPacking packing;
    PailRect crop;
    int width, height;
    int flags;
    bool holds_rows;
    atomic_llong pixels_received;
    _Atomic PtDspyError status; /* the first failure */

    GMutex row_lock;
    Row *rows; /* NULL unless in scanline order */
    atomic_int complete_rows;

    /* Written only inside the driver's lock. */
    atomic_int delivered_rows;
    GString *messages;
};

static void display_free(PailOpenDisplay *display)
{
    for (int y = 0; display->rows && y < display->height; y++)
        g_free(display->rows[y].bytes);
    g_free(display->rows);
    g_mutex_clear(&display->row_lock);
    pail_packing_clear(&display->packing);
    g_clear_pointer(&display->file, pail_output_file_free);
    g_clear_pointer(&display->parameters, g_array_unref);
    g_ptr_array_unref(display->channel_names);
    g_string_free(display->messages, true);
    g_free(display->format);
    g_free(display->name);
    g_free(display->type);
    g_free(display->scene_file);
    g_free(display);
}

static void note_status(PailOpenDisplay *display, PtDspyError status)
{
    atomic_compare_exchange_strong(&display->status, &(PtDspyError){PkDspyErrorNone}, status);
}

static const char *failure_cause(const PailOpenDisplay *display)
{
    if (display->messages->len)
        return display->messages->str;
    switch (atomic_load(&display->status)) {
    case PkDspyErrorNoMemory:
        return "out of memory";
    case PkDspyErrorUnsupported:
        return "the display driver does not support this picture";
    case PkDspyErrorBadParams:
        return "the display driver refuses its parameters";
    case PkDspyErrorNoResource:
        return "the display driver lacks a resource";
    default:
        return "the display driver failed";
    }
}

static PailOpenDisplay *display_new(const PailDriver *driver, const PailFrameInfo *frame,
                                    const PailDisplay *request)
{
    PailOpenDisplay *display = g_new0(PailOpenDisplay, 1);
    display->driver = *driver;
    display->name = g_strdup(request->name);
    display->type = g_strdup(request->type);
    display->target = pail_target_of_display(display->name, display->type, request, frame->channel_names);
    display->target.where.file = display->scene_file = g_strdup(request->file);
    display->crop = frame->crop;
    display->width = frame->crop.x1 - frame->crop.x0;
    display->height = frame->crop.y1 - frame->crop.y0;
    display->messages = g_string_new(NULL);
    display->channel_names = g_ptr_array_new_with_free_func(g_free);
    display->format = g_new(PtDspyDevFormat, request->channel_count);
    for (int i = 0; i < request->channel_count; i++) {
        char *name = g_strdup(frame->channel_names[request->channels[i]]);
        g_ptr_array_add(display->channel_names, name);
        display->format[i] = (PtDspyDevFormat){name, pail_packing_offered_type(frame, request, i)};
    }
    g_mutex_init(&display->row_lock);
    return display;
}

static bool choose_view(PailOpenDisplay *display, const PailFrameInfo *frame, const PailDisplay *request,
                        GError **error)
{
    bool is_linear = display->driver.extras.flags & PAIL_DISPLAY_LINEAR;
    PailViewSpec spec = pail_view_spec_of_display(is_linear ? NULL : request);
    if (!pail_view_transform_init(&display->view, &spec, frame->gamma > 0 ? frame->gamma : 1, error))
        return false;
    const char *color_space = display->view.color_space;
    display->parameters =
        pail_dspy_parameters_new(frame, request, is_linear || color_space ? 1 : frame->gamma, color_space);
    return true;
}

static bool open_image(PailOpenDisplay *display, const PailFrameInfo *frame, const PailDisplay *request,
                       GError **error)
{
    const PailDriver *driver = &display->driver;
    const char *path = display->file ? pail_output_file_working_path(display->file) : display->name;
    PtFlagStuff wishes = {0};
    pail_driver_enter(driver, display->messages, true);
    display->status = driver->open(&display->handle, display->type, path, display->width, display->height,
                                   (int)display->parameters->len, (void *)display->parameters->data,
                                   request->channel_count, display->format, &wishes);
    bool opened = display->status == PkDspyErrorNone;
    if (!opened) {
        g_set_error_literal(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_DISPLAY, failure_cause(display));
    } else if (!pail_packing_init(&display->packing, frame, request, display->format, driver->extras.flags,
                                  &display->view, error)) {
        driver->close(display->handle);
        opened = false;
    } else if (driver->observer.frame_begin) {
        driver->observer.frame_begin(display->handle, frame);
    }
    pail_driver_leave(driver);
    display->flags = wishes.flags;
    return opened;
}

static bool claim_name(PailOpenDisplay *display, GError **error)
{
    if (!display->guard)
        return true;
    bool lends_file = display->driver.extras.flags & PAIL_DISPLAY_WRITES_FILE;
    if (!pail_guard_allows(display->guard, &display->target, error))
        return false;
    if (lends_file)
        display->file = pail_output_file_new(display->name, true, error);
    return !lends_file || display->file;
}

PailOpenDisplay *pail_display_open(const PailDriver *driver, const PailFrameInfo *frame,
                                   const PailDisplay *request, PailGuard *guard, bool from_scene,
                                   PailDiagnostics *diagnostics, GError **error)
{
    PailOpenDisplay *display = display_new(driver, frame, request);
    display->diagnostics = diagnostics;
    display->guard = guard;
    display->target.from_scene = from_scene;
    if (!choose_view(display, frame, request, error) || !claim_name(display, error) ||
        !open_image(display, frame, request, error)) {
        display_free(display);
        return NULL;
    }
    if (guard && !display->file)
        pail_guard_note_written(guard, display->name);
    if (driver->data && (display->flags & PkDspyFlagsWantsScanLineOrder))
        display->rows = g_new0(Row, display->height);
    return display;
}

void pail_display_hold_rows(PailOpenDisplay *display)
{
    display->holds_rows = true;
    if (!display->rows && (display->driver.extras.flags & PAIL_DISPLAY_CONCURRENT))
        display->rows = g_new0(Row, display->height);
}

/* ---- Pixels */

/* Inside the driver. `rect` is in the uncropped image. */
static void send_data(PailOpenDisplay *display, PailRect rect, const unsigned char *bytes)
{
    int x = display->crop.x0, y = display->crop.y0;
    if (display->status == PkDspyErrorNone)
        note_status(display, display->driver.data(display->handle, rect.x0 - x, rect.x1 - x, rect.y0 - y,
                                                  rect.y1 - y, display->packing.pixel_size, bytes));
}

static unsigned char *allocate_pixels(PailOpenDisplay *display, size_t count)
{
    unsigned char *bytes = g_try_malloc0_n(count, display->packing.pixel_size);
    if (!bytes)
        note_status(display, PkDspyErrorNoMemory);
    return bytes;
}

static unsigned char *row_bytes(PailOpenDisplay *display, int y)
{
    if (!display->rows[y].bytes)
        display->rows[y].bytes = allocate_pixels(display, display->width);
    return display->rows[y].bytes;
}

static void deliver_complete_rows(PailOpenDisplay *display, bool wait)
{
    if (!pail_driver_enter(&display->driver, display->messages, wait))
        return;
    for (; display->delivered_rows < display->complete_rows; display->delivered_rows++) {
        int row = display->delivered_rows;
        int y = display->crop.y0 + row;
        send_data(display, (PailRect){display->crop.x0, y, display->crop.x1, y + 1}, row_bytes(display, row));
        g_clear_pointer(&display->rows[row].bytes, g_free);
    }
    pail_driver_leave(&display->driver);
}

/* False if there is no memory for the rows, or if one is already full and may be gone. */
static bool reserve_rows(PailOpenDisplay *display, int first, int end)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&display->row_lock);
    for (int y = first; y < end; y++)
        if (display->rows[y].filled >= display->width || !row_bytes(display, y))
            return false;
    return true;
}

static void add_to_rows(PailOpenDisplay *display, PailRect rect, const float *pixels)
{
    int first = rect.y0 - display->crop.y0;
    int end = rect.y1 - display->crop.y0;
    int width = rect.x1 - rect.x0;
    if (!reserve_rows(display, first, end))
        return;

    size_t offset = (size_t)(rect.x0 - display->crop.x0) * display->packing.pixel_size;
    for (int y = first; y < end; y++, pixels += (size_t)width * display->packing.source_channel_count)
        pail_packing_pack_row(&display->packing, pixels, rect.x0, display->crop.y0 + y, width,
                              display->rows[y].bytes + offset);

    g_mutex_lock(&display->row_lock);
    for (int y = first; y < end; y++)
        display->rows[y].filled += width;
    while (display->complete_rows < display->height &&
           display->rows[display->complete_rows].filled >= display->width)
        display->complete_rows++;
    g_mutex_unlock(&display->row_lock);

    int waiting = display->complete_rows - display->delivered_rows;
    if (waiting > 0 && !display->holds_rows)
        deliver_complete_rows(display, waiting > MAX_WAITING_ROWS);
}

static void send_bucket(PailOpenDisplay *display, PailRect rect, const float *pixels)
{
    int width = rect.x1 - rect.x0;
    size_t row_size = (size_t)width * display->packing.pixel_size;
    size_t size = row_size * (rect.y1 - rect.y0);
    g_autofree unsigned char *bytes = allocate_pixels(display, (size_t)width * (rect.y1 - rect.y0));
    if (!bytes)
        return;
    for (int y = rect.y0; y < rect.y1; y++, pixels += (size_t)width * display->packing.source_channel_count)
        pail_packing_pack_row(&display->packing, pixels, rect.x0, y, width, bytes + (y - rect.y0) * row_size);

    int empty_flags = display->flags & (PkDspyFlagsWantsEmptyBuckets | PkDspyFlagsWantsNullEmptyBuckets);
    bool as_null = empty_flags == PkDspyFlagsWantsNullEmptyBuckets && bytes[0] == 0 &&
                   memcmp(bytes, bytes + 1, size - 1) == 0;
    bool concurrent = display->driver.extras.flags & PAIL_DISPLAY_CONCURRENT;
    if (concurrent)
        pail_driver_enter_unlocked(&display->driver, display->messages);
    else
        pail_driver_enter(&display->driver, display->messages, true);
    send_data(display, rect, as_null ? NULL : bytes);
    pail_driver_leave(&display->driver);
}

/* ---- Events */

#define TELL_OBSERVER(display, callback, ...)                                                                \
    do {                                                                                                     \
        if ((display)->driver.observer.callback) {                                                           \
            pail_driver_enter(&(display)->driver, (display)->messages, true);                                \
            (display)->driver.observer.callback((display)->handle, __VA_ARGS__);                             \
            pail_driver_leave(&(display)->driver);                                                           \
        }                                                                                                    \
    } while (false)

void pail_display_bucket_begin(PailOpenDisplay *display, int index, PailRect rect, int thread)
{
    TELL_OBSERVER(display, bucket_begin, index, rect, thread);
}

void pail_display_bucket_done(PailOpenDisplay *display, const PailBucketRecord *record, const float *pixels)
{
    PailRect rect = record->rect;
    PailRect crop = display->crop;
    bool inside = crop.x0 <= rect.x0 && rect.x0 < rect.x1 && rect.x1 <= crop.x1 && crop.y0 <= rect.y0 &&
                  rect.y0 < rect.y1 && rect.y1 <= crop.y1;
    if (inside && !record->rough && display->status == PkDspyErrorNone) {
        if (display->rows)
            add_to_rows(display, rect, pixels);
        else if (display->driver.data)
            send_bucket(display, rect, pixels);
        display->pixels_received += (long long)(rect.x1 - rect.x0) * (rect.y1 - rect.y0);
    }
    TELL_OBSERVER(display, bucket_done, record, pixels);
}

void pail_display_strip_changed(PailOpenDisplay *display, const PailStrip *strip)
{
    TELL_OBSERVER(display, strip_changed, strip);
}

void pail_display_frame_end(PailOpenDisplay *display, const PailFrameSummary *summary)
{
    TELL_OBSERVER(display, frame_end, summary);
}

/* ---- Closing */

static void report_failure(const PailOpenDisplay *display, const char *cause)
{
    pail_error(display->diagnostics, display->target.where, "cannot write \"%s\": %s", display->name, cause);
}

/* As NAME.partial.EXTENSION, which is no name of the user's choice. */
static void keep_partial_file(PailOpenDisplay *display)
{
    g_autoptr(GString) path = g_string_new(pail_output_file_path(display->file));
    if (g_str_equal(path->str, pail_output_file_working_path(display->file)))
        return;
    const char *dot = strrchr(path->str, '.');
    g_string_insert(path, dot && !strchr(dot, G_DIR_SEPARATOR) ? dot - path->str : -1, ".partial");
    PailTarget target = {path->str, .from_scene = true, .format = display->target.format};
    g_autoptr(GError) error = NULL;
    if (pail_guard_allows(display->guard, &target, &error) &&
        pail_output_file_keep_as(display->file, path->str, &error))
        pail_report(display->diagnostics, PAIL_SEVERITY_NOTE, PAIL_NOWHERE,
                    "the finished buckets are in \"%s\"", path->str);
    else
        pail_error(display->diagnostics, PAIL_NOWHERE, "cannot write \"%s\": %s", path->str, error->message);
}

void pail_display_close(PailOpenDisplay *display, PailClosing closing)
{
    bool whole = display->pixels_received >= (long long)display->width * display->height;
    if ((closing == PAIL_CLOSE_KEEP || closing == PAIL_CLOSE_KEEP_PROVISIONAL) && !whole &&
        display->status == PkDspyErrorNone) {
        report_failure(display, "the renderer did not finish the picture");
        closing = PAIL_CLOSE_DISCARD;
    }
    if (closing == PAIL_CLOSE_KEEP_PARTIAL && display->pixels_received == 0)
        closing = PAIL_CLOSE_DISCARD;
    if (display->rows && closing != PAIL_CLOSE_DISCARD) {
        display->complete_rows = display->height;
        deliver_complete_rows(display, true);
    }
    pail_driver_enter(&display->driver, display->messages, true);
    note_status(display, display->driver.close(display->handle));
    pail_driver_leave(&display->driver);

    if (closing != PAIL_CLOSE_DISCARD && display->status != PkDspyErrorNone) {
        report_failure(display, failure_cause(display));
    } else if (closing != PAIL_CLOSE_DISCARD) {
        if (display->messages->len)
            pail_warning(display->diagnostics, display->target.where, "%s: %s", display->name,
                         display->messages->str);
        if (display->file && closing == PAIL_CLOSE_KEEP_PARTIAL)
            keep_partial_file(display);
        else if (display->file)
            pail_guard_keep(display->guard, &display->target, g_steal_pointer(&display->file),
                            closing == PAIL_CLOSE_KEEP_PROVISIONAL, display->diagnostics);
    }
    display_free(display);
}
