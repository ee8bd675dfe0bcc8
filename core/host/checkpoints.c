/* A checkpoint is named after the scene and the frame alone, so that one of other options is found, refused
 * and replaced. Parts wait in memory until the interval has passed, so a short frame never touches the disk.
 */
#include "host/checkpoints.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdatomic.h>
#include <string.h>

#include "host/checkpoint_file.h"
#include "host/file_stamps.h"
#include "host/job_settings.h"

enum { MAX_WAITING_BYTES = 256 << 20 };

/* The checkpoint of the frame at hand. */
typedef struct {
    char *path, *settings;
    PailCheckpointFile *file; /* NULL until there is something to read or write */
    GArray *records;          /* of an earlier run; or NULL */
    GHashTable *parts;        /* from number to one of those */
    guint committed_inputs;

    GPtrArray *waiting; /* encoded records; these three are under the lock */
    size_t waiting_bytes;
    gint64 last_commit;
    atomic_bool has_error, cannot_write;
} Frame;

/* The checkpoint of a finished frame, whose outputs wait in the guard's queue. */
typedef struct {
    char *path;
    int frame_number;
    int first_output, end_output;
} Held;

struct PailCheckpoints {
    PailCheckpoint interface;
    const PailJob *job;
    const PailRouter *router;
    GChecksum *edits; /* of all their texts so far */
    int frame_count, frame_number;
    int first_output; /* the guard's number for the first of this frame */
    Frame frame;
    GArray *held;
    GMutex commit_lock;
    GMutex lock;
    PailFileStamps *inputs;
    bool reads_stream; /* which a later run cannot compare */
};

/* ---- Inputs */

/* A pass has a new time in each run, but it follows from inputs that are stamped. */
static bool is_made_by_job(const PailCheckpoints *checkpoints, const char *path)
{
    return (checkpoints->router->routing->checkpoint.ignores_output_folder &&
            g_str_has_prefix(path, checkpoints->job->output_folder)) ||
           pail_guard_has_written(checkpoints->router->guard, path);
}

void pail_checkpoints_note_input(PailCheckpoints *checkpoints, const char *path)
{
    if (is_made_by_job(checkpoints, path))
        return;
    GStatBuf status;
    bool is_stream = g_stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&checkpoints->lock);
    checkpoints->reads_stream |= is_stream;
    pail_file_stamps_add(checkpoints->inputs, path);
}

void pail_checkpoints_note_missed(PailCheckpoints *checkpoints, const char *path)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&checkpoints->lock);
    pail_file_stamps_add_absent(checkpoints->inputs, path);
}

void pail_checkpoints_note_variable(PailCheckpoints *checkpoints, const char *name)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&checkpoints->lock);
    pail_file_stamps_add_variable(checkpoints->inputs, name);
}

/* The renderer and the plugins that it may load. */
static void note_build(PailCheckpoints *checkpoints)
{
    for (const char *const *folder = checkpoints->job->plugin_folders; *folder; folder++) {
        g_autoptr(GDir) entries = g_dir_open(*folder, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(*folder, name, NULL);
            if (g_str_has_prefix(name, "pail-") && g_file_test(path, G_FILE_TEST_IS_REGULAR))
                pail_file_stamps_add(checkpoints->inputs, path);
        }
    }
}

void pail_checkpoints_note_edits(PailCheckpoints *checkpoints, const char *text)
{
    g_checksum_update(checkpoints->edits, (const guchar *)text, (gssize)strlen(text) + 1);
}

void pail_checkpoints_note_error(PailCheckpoints *checkpoints)
{
    checkpoints->frame.has_error = true;
}

static void stop_keeping(void *user)
{
    pail_checkpoints_note_error(user);
}

/* ---- Resuming */

static char *frame_path(const PailCheckpoints *checkpoints)
{
    const PailJob *job = checkpoints->job;
    const PailRouting *routing = checkpoints->router->routing;
    g_autofree char *directory = g_canonicalize_filename(job->directory ? job->directory : ".", NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s\n%s\n%d %a %a %a %a", directory, routing->output ? routing->output : "",
                    checkpoints->frame_count, job->crop.x0, job->crop.y0, job->crop.x1, job->crop.y1);
    for (const char *const *file = job->files; *file; file++)
        g_string_append_printf(key, "\n%s", *file);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);
    return g_strdup_printf("%s/frame%d-%.16s.checkpoint", routing->checkpoint.folder,
                           checkpoints->frame_number, hash);
}

static char *frame_settings(const PailCheckpoints *checkpoints, const char *layout)
{
    const PailJob *job = checkpoints->job;
    g_autoptr(GChecksum) edits = g_checksum_copy(checkpoints->edits);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s\n%s\n%dx%d\n", layout, g_checksum_get_string(edits), job->width, job->height);
    pail_job_append_settings(job, text);
    for (int i = 0; i < 2 * job->frame_range_count; i++)
        g_string_append_printf(text, "%d ", job->frames[i]);
    return g_string_free(text, false);
}

/* Those that have changed since they were stamped, and those that only this run has read. */
static GPtrArray *find_changed_inputs(const PailCheckpoints *checkpoints, PailFileStamps *earlier)
{
    GPtrArray *changed = pail_file_stamps_find_changed(earlier);
    for (guint i = changed->len; i-- > 0;)
        if (is_made_by_job(checkpoints, changed->pdata[i]))
            g_ptr_array_remove_index(changed, i);
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, checkpoints->inputs);
    for (void *path; changed->len == 0 && g_hash_table_iter_next(&entries, &path, NULL);)
        if (!g_hash_table_contains(earlier, path) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(changed, path);
    return changed;
}

/* Takes over the earlier run's parts and inputs, or returns why not. */
static char *resume(PailCheckpoints *checkpoints)
{
    Frame *frame = &checkpoints->frame;
    g_autoptr(GError) error = NULL;
    frame->records = pail_checkpoint_file_read(frame->file, &error);
    if (!frame->records)
        return g_strdup(error->message);
    g_autoptr(PailFileStamps) earlier = pail_file_stamps_new();
    bool same_settings = false;
    for (guint i = 0; i < frame->records->len; i++) {
        PailCheckpointRecord *record = &g_array_index(frame->records, PailCheckpointRecord, i);
        g_autofree char *text =
            record->kind == PAIL_CHECKPOINT_PART ? NULL : g_strndup(record->bytes, record->size);
        if (!text)
            g_hash_table_insert(frame->parts, GUINT_TO_POINTER(record->number), record);
        else if (record->kind == PAIL_CHECKPOINT_SETTINGS)
            same_settings = g_str_equal(text, frame->settings);
        else if (!pail_file_stamps_parse(earlier, text))
            return g_strdup("it is damaged");
    }
    if (g_hash_table_size(frame->parts) == 0)
        return g_strdup("it is empty");
    g_autoptr(GPtrArray) changed = find_changed_inputs(checkpoints, earlier);
    if (changed->len > 0)
        return pail_file_stamps_describe_changed(changed);
    if (!same_settings)
        return g_strdup("it was made with other options or edits");
    pail_file_stamps_merge(checkpoints->inputs, earlier);
    return NULL;
}

static bool give_up(PailCheckpoints *checkpoints, const char *cause)
{
    pail_warning(checkpoints->router->diagnostics, PAIL_NOWHERE, "cannot write the checkpoint \"%s\": %s",
                 checkpoints->frame.path, cause);
    checkpoints->frame.cannot_write = true;
    return false;
}

static bool start_afresh(Frame *frame, GError **error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    PailCheckpointRecord settings = {PAIL_CHECKPOINT_SETTINGS, 0, frame->settings, strlen(frame->settings)};
    g_ptr_array_add(records, pail_checkpoint_record_encode(settings));
    return pail_checkpoint_file_empty(frame->file, error) &&
           pail_checkpoint_file_commit(frame->file, records, error);
}

static bool open_frame(void *user, const char *layout)
{
    PailCheckpoints *checkpoints = user;
    PailDiagnostics *diagnostics = checkpoints->router->diagnostics;
    if (checkpoints->reads_stream) {
        pail_warning(diagnostics, PAIL_NOWHERE, "a scene that comes through a pipe has no checkpoints");
        return false;
    }
    Frame *frame = &checkpoints->frame;
    frame->has_error = false; /* a resumed frame repeats all before this */
    frame->path = frame_path(checkpoints);
    frame->settings = frame_settings(checkpoints, layout);
    frame->parts = g_hash_table_new(NULL, NULL);
    frame->waiting = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    frame->last_commit = g_get_monotonic_time();
    if (!g_file_test(frame->path, G_FILE_TEST_EXISTS))
        return true;

    g_autoptr(GError) error = NULL;
    frame->file = pail_checkpoint_file_open(frame->path, &error);
    if (!frame->file)
        return give_up(checkpoints, error->message);
    g_autofree char *refusal = resume(checkpoints);
    if (!refusal) {
        pail_report(diagnostics, PAIL_SEVERITY_NOTE, PAIL_NOWHERE, "frame %d goes on from \"%s\"",
                    checkpoints->frame_number, frame->path);
        return true;
    }
    pail_report(diagnostics, PAIL_SEVERITY_NOTE, PAIL_NOWHERE,
                "frame %d starts afresh, and not from \"%s\": %s", checkpoints->frame_number, frame->path,
                refusal);
    g_hash_table_remove_all(frame->parts);
    return start_afresh(frame, &error) || give_up(checkpoints, error->message);
}

static const void *find_part(void *user, uint32_t part, size_t size)
{
    const PailCheckpoints *checkpoints = user;
    const PailCheckpointRecord *record =
        g_hash_table_lookup(checkpoints->frame.parts, GUINT_TO_POINTER(part));
    return record && record->size == size ? record->bytes : NULL;
}

/* ---- Writing */

/* The parts that wait, and the inputs that they may have come from. */
static GPtrArray *take_waiting(PailCheckpoints *checkpoints)
{
    Frame *frame = &checkpoints->frame;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&checkpoints->lock);
    GPtrArray *records = frame->waiting;
    frame->waiting = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    frame->waiting_bytes = 0;
    frame->last_commit = g_get_monotonic_time();
    if (records->len > 0 && frame->committed_inputs != g_hash_table_size(checkpoints->inputs)) {
        g_autofree char *text = pail_file_stamps_to_text(checkpoints->inputs);
        PailCheckpointRecord inputs = {PAIL_CHECKPOINT_INPUTS, 0, text, strlen(text)};
        g_ptr_array_add(records, pail_checkpoint_record_encode(inputs));
        frame->committed_inputs = g_hash_table_size(checkpoints->inputs);
    }
    return records;
}

static bool create_file(Frame *frame, GError **error)
{
    frame->file = pail_checkpoint_file_open(frame->path, error);
    return frame->file && start_afresh(frame, error);
}

static void commit(PailCheckpoints *checkpoints)
{
    Frame *frame = &checkpoints->frame;
    g_autoptr(GPtrArray) records = take_waiting(checkpoints);
    if (records->len == 0 || frame->cannot_write)
        return;
    g_autoptr(GError) error = NULL;
    if ((!frame->file && !create_file(frame, &error)) ||
        !pail_checkpoint_file_commit(frame->file, records, &error))
        give_up(checkpoints, error->message);
}

static void add_part(void *user, uint32_t part, const void *bytes, size_t size)
{
    PailCheckpoints *checkpoints = user;
    Frame *frame = &checkpoints->frame;
    if (frame->has_error || frame->cannot_write)
        return;
    GBytes *record =
        pail_checkpoint_record_encode((PailCheckpointRecord){PAIL_CHECKPOINT_PART, part, bytes, size});
    g_mutex_lock(&checkpoints->lock);
    g_ptr_array_add(frame->waiting, record);
    frame->waiting_bytes += size;
    double seconds = (double)(g_get_monotonic_time() - frame->last_commit) / G_USEC_PER_SEC;
    bool is_due = seconds >= checkpoints->router->routing->checkpoint.interval ||
                  frame->waiting_bytes > MAX_WAITING_BYTES;
    g_mutex_unlock(&checkpoints->lock);
    /* The other threads render on while this one waits for the disk. */
    if (is_due && g_mutex_trylock(&checkpoints->commit_lock)) {
        commit(checkpoints);
        g_mutex_unlock(&checkpoints->commit_lock);
    }
}

/* ---- Life cycle */

static void frame_clear(Frame *frame)
{
    g_clear_pointer(&frame->waiting, g_ptr_array_unref);
    g_clear_pointer(&frame->parts, g_hash_table_unref);
    g_clear_pointer(&frame->records, g_array_unref);
    g_clear_pointer(&frame->file, pail_checkpoint_file_free);
    g_free(frame->settings);
    g_free(frame->path);
    *frame = (Frame){0};
}

static void held_clear(void *held)
{
    g_free(((Held *)held)->path);
}

static void report_kept(const PailCheckpoints *checkpoints, int frame_number, const char *path)
{
    pail_report(checkpoints->router->diagnostics, PAIL_SEVERITY_NOTE, PAIL_NOWHERE,
                "the finished part of frame %d is kept in \"%s\"", frame_number, path);
}

void pail_checkpoints_begin_frame(PailCheckpoints *checkpoints, const PailFrameInfo *frame)
{
    frame_clear(&checkpoints->frame);
    checkpoints->first_output = pail_guard_output_count(checkpoints->router->guard);
    checkpoints->frame_count++;
    checkpoints->frame_number = frame->number;
}

void pail_checkpoints_save_frame(PailCheckpoints *checkpoints)
{
    Frame *frame = &checkpoints->frame;
    if (frame->path)
        commit(checkpoints);
    if (frame->file && !frame->cannot_write)
        report_kept(checkpoints, checkpoints->frame_number, frame->path);
    frame_clear(frame);
}

void pail_checkpoints_remove_written(PailCheckpoints *checkpoints)
{
    for (guint i = checkpoints->held->len; i-- > 0;) {
        const Held *held = &g_array_index(checkpoints->held, Held, i);
        PailOutputsState state =
            pail_guard_outputs_state(checkpoints->router->guard, held->first_output, held->end_output);
        if (state == PAIL_OUTPUTS_WAITING)
            continue;
        if (state == PAIL_OUTPUTS_LOST)
            report_kept(checkpoints, held->frame_number, held->path);
        else
            g_unlink(held->path);
        g_array_remove_index(checkpoints->held, i);
    }
}

void pail_checkpoints_finish_frame(PailCheckpoints *checkpoints)
{
    Frame *frame = &checkpoints->frame;
    PailGuard *guard = checkpoints->router->guard;
    int first = checkpoints->first_output, end = pail_guard_output_count(guard);
    if (frame->path && pail_guard_outputs_state(guard, first, end) != PAIL_OUTPUTS_WRITTEN)
        commit(checkpoints);
    if (frame->file) {
        Held held = {g_strdup(frame->path), checkpoints->frame_number, first, end};
        g_array_append_val(checkpoints->held, held);
    }
    pail_checkpoints_remove_written(checkpoints);
    frame_clear(frame);
}

PailCheckpoints *pail_checkpoints_new(const PailJob *job, const PailRouter *router, GError **error)
{
    const char *folder = router->routing->checkpoint.folder;
    if (g_mkdir_with_parents(folder, 0777) != 0 || g_access(folder, W_OK) != 0) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
                    "cannot keep checkpoints in \"%s\": %s", folder, g_strerror(errno));
        return NULL;
    }
    PailCheckpoints *checkpoints = g_new0(PailCheckpoints, 1);
    checkpoints->interface = (PailCheckpoint){checkpoints, stop_keeping, open_frame, find_part, add_part};
    checkpoints->held = g_array_new(false, false, sizeof(Held));
    g_array_set_clear_func(checkpoints->held, held_clear);
    checkpoints->job = job;
    checkpoints->router = router;
    checkpoints->edits = g_checksum_new(G_CHECKSUM_SHA256);
    checkpoints->inputs = pail_file_stamps_new();
    checkpoints->reads_stream = g_strv_contains(job->files, "-");
    g_mutex_init(&checkpoints->lock);
    g_mutex_init(&checkpoints->commit_lock);
    note_build(checkpoints);
    for (const char *const *source = router->routing->sources; source && *source; source++)
        pail_checkpoints_note_input(checkpoints, *source);
    pail_job_stamp_environment(checkpoints->inputs);
    return checkpoints;
}

void pail_checkpoints_free(PailCheckpoints *checkpoints)
{
    frame_clear(&checkpoints->frame);
    g_mutex_clear(&checkpoints->lock);
    g_mutex_clear(&checkpoints->commit_lock);
    g_hash_table_unref(checkpoints->inputs);
    g_checksum_free(checkpoints->edits);
    g_array_unref(checkpoints->held);
    g_free(checkpoints);
}

const PailCheckpoint *pail_checkpoints_for_renderer(PailCheckpoints *checkpoints)
{
    return &checkpoints->interface;
}
