/* Sources are known by their inodes, which sees through links and letter case. Outputs are known by their
 * real paths, since each version of one is a new inode. */
#include "host/guard.h"

#include <glib/gstdio.h>
#include <string.h>

#include "base/const.h"
#include "host/file_kind.h"

#define GUARD_ERROR g_quark_from_static_string("pail-guard-error")
#define REMEDY "; --overwrite or PAIL_OVERWRITE=1 allows it"

/* Each holds a descriptor, and is lost if the process is killed. */
enum { MAX_WAITING = 16 };

typedef enum { USE_NONE, USE_NAMED, USE_READ } Use;

typedef struct {
    dev_t device;
    ino_t number;
} Inode;

typedef struct {
    Inode inode; /* first, as the key */
    Use use;
    char path[];
} Source;

typedef struct {
    PailOutputFile *file;
    char *name;
    Inode replaces;
    bool may_be_pass;
    PailLocation where; /* owns its file */
    PailDiagnostics *diagnostics;
    int number;
} Waiting;

struct PailGuard {
    bool overwrite;
    bool confined;    /* to an output folder, which is then the only home */
    GPtrArray *homes; /* real paths that end with a slash */
    GMutex lock;
    GHashTable *sources;
    GHashTable *allowed, *written; /* real paths */
    GQueue waiting;                /* oldest first */
    int output_count;
    GArray *lost; /* the numbers of the outputs that were dropped */
};

/* ---- Files */

static bool find_inode(const char *path, Inode *inode)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *inode = (Inode){status.st_dev, status.st_ino};
    return true;
}

static guint inode_hash(const void *inode)
{
    return (guint)((const Inode *)inode)->number;
}

static gboolean inode_equal(const void *a, const void *b)
{
    const Inode *first = a, *second = b;
    return first->device == second->device && first->number == second->number;
}

static void add_home(PailGuard *guard, const char *folder)
{
    g_autofree char *real = pail_output_real_path(folder);
    g_ptr_array_add(guard->homes, g_build_path("/", real, "/", NULL));
}

static bool is_at_home(const PailGuard *guard, const char *path)
{
    for (guint i = 0; i < guard->homes->len; i++)
        if (g_str_has_prefix(path, guard->homes->pdata[i]))
            return true;
    return false;
}

static void waiting_free(void *data)
{
    Waiting *waiting = data;
    pail_output_file_free(waiting->file);
    g_free(waiting->name);
    g_free(pail_unconst(waiting->where.file));
    g_free(waiting);
}

PailGuard *pail_guard_new(const PailJob *job, bool overwrite)
{
    PailGuard *guard = g_new0(PailGuard, 1);
    guard->overwrite = overwrite || g_strcmp0(g_getenv("PAIL_OVERWRITE"), "1") == 0;
    guard->confined = job && job->output_folder;
    guard->homes = g_ptr_array_new_with_free_func(g_free);
    g_mutex_init(&guard->lock);
    guard->sources = g_hash_table_new_full(inode_hash, inode_equal, g_free, NULL);
    guard->allowed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guard->written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guard->lost = g_array_new(false, false, sizeof(int));

    const char *directory = job && job->directory ? job->directory : ".";
    add_home(guard, guard->confined ? job->output_folder : directory);
    for (const char *const *file = job ? job->files : NULL; file && *file; file++) {
        if (g_str_equal(*file, "-")) {
            g_autofree char *input = g_strdup_printf("/proc/self/fd/%d", job->input_fd);
            pail_guard_note_read(guard, input);
            continue;
        }
        g_autofree char *path = g_build_filename(g_path_is_absolute(*file) ? "" : directory, *file, NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        pail_guard_note_read(guard, path);
        if (!guard->confined)
            add_home(guard, folder);
    }
    return guard;
}

void pail_guard_free(PailGuard *guard)
{
    g_queue_clear_full(&guard->waiting, waiting_free);
    g_array_unref(guard->lost);
    g_hash_table_unref(guard->written);
    g_hash_table_unref(guard->allowed);
    g_hash_table_unref(guard->sources);
    g_mutex_clear(&guard->lock);
    g_ptr_array_unref(guard->homes);
    g_free(guard);
}

/* ---- The rule */

PailTarget pail_target_of_display(const char *name, const char *type, const PailDisplay *display,
                                  const char *const *channel_names)
{
    /* Pail knows the formats of its own drivers by their contents, and any other by its extension. */
    static const char *const known[] = {"file",  "tif",    "tiff", "png",         "exr", "openexr",
                                        "zfile", "shadow", "pipe", "framebuffer", NULL};
    bool only_depth = display->channel_count == 1 && g_str_equal(channel_names[display->channels[0]], "z");
    return (PailTarget){.name = name,
                        .kind = only_depth ? PAIL_TARGET_MAP : PAIL_TARGET_PICTURE,
                        .format = g_strv_contains(known, type) ? NULL : type,
                        .where = {display->file, display->line}};
}

/* The number of a source that was deleted may have gone to another file. */
static Use use_of(const PailGuard *guard, Inode inode)
{
    const Source *source = g_hash_table_lookup(guard->sources, &inode);
    Inode now;
    return source && find_inode(source->path, &now) && inode_equal(&now, &inode) ? source->use : USE_NONE;
}

/* Whether `old` may be what an earlier run of this pass left. */
static bool is_earlier_map(const PailTarget *target, PailFileKind old)
{
    return target->kind == PAIL_TARGET_MAP && old.is_map;
}

static bool has_format(const char *path, const char *format)
{
    const char *dot = strrchr(path, '.');
    return format && dot && g_ascii_strcasecmp(dot + 1, format) == 0;
}

static const char *judge_regular_file(const PailGuard *guard, const PailTarget *target, const char *path,
                                      Inode inode)
{
    Use use = use_of(guard, inode);
    PailFileKind old = pail_file_kind(path);
    /* A pass often holds the very shader that will read it later, without running it. And an empty file is
     * no texture. */
    if (use == USE_NAMED && (old.is_empty || (target->from_scene && is_earlier_map(target, old))))
        use = USE_NONE;
    if (use == USE_NAMED && target->from_scene && old.by_pail && old.is_picture)
        return guard->overwrite
                   ? NULL
                   : "the scene names it as a texture; choose another name, as with --output, or "
                     "give --overwrite if it is only an earlier run's pass";
    if (use != USE_NONE)
        return target->from_scene && target->kind == PAIL_TARGET_PICTURE
                   ? "the job reads that file; choose another name, as with --output or --output-folder"
               : target->from_scene ? "the job reads that file; choose another name, or give --output-folder"
                                    : "the job reads that file; choose another name";
    if (guard->overwrite || old.is_empty)
        return NULL;
    if (target->kind == PAIL_TARGET_CONVERTED_MODEL)
        return old.by_pail ? NULL : "it has been edited, or this Pail did not write it" REMEDY;
    if (!target->from_scene)
        return NULL;
    if (!old.is_picture && !has_format(path, target->format))
        return "a scene may replace only a picture, and that is none" REMEDY;
    if (!old.by_pail && !is_at_home(guard, path))
        return guard->confined
                   ? "it leads out of the output folder, to a picture that Pail did not write" REMEDY
                   : "Pail did not write that picture, and it lies outside the scene's folder and "
                     "the working folder" REMEDY;
    return NULL;
}

/* The cause of a refusal, or NULL. What the system will refuse anyway, such as a folder, is left to it. */
static const char *judge(const PailGuard *guard, const PailTarget *target, const char *path)
{
    if (target->kind == PAIL_TARGET_STATISTICS && g_hash_table_contains(guard->allowed, path) &&
        !g_str_equal(path, "/dev/null"))
        return "the job writes a picture of that name; give --stats another";
    if (g_hash_table_contains(guard->written, path))
        return NULL;
    bool is_checked = target->from_scene && !guard->overwrite;
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return is_checked && guard->confined && !is_at_home(guard, path)
                   ? "it leads out of the output folder" REMEDY
                   : NULL;
    if (S_ISREG(status.st_mode))
        return judge_regular_file(guard, target, path, (Inode){status.st_dev, status.st_ino});
    if (is_checked && (S_ISBLK(status.st_mode) || S_ISCHR(status.st_mode)))
        return "a scene may replace only a picture, and that is a device" REMEDY;
    return NULL;
}

bool pail_guard_allows(PailGuard *guard, const PailTarget *target, GError **error)
{
    g_autofree char *path = pail_output_real_path(target->name);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&guard->lock);
    const char *refusal = judge(guard, target, path);
    if (refusal)
        g_set_error_literal(error, GUARD_ERROR, 0, refusal);
    else if (target->kind != PAIL_TARGET_STATISTICS)
        g_hash_table_add(guard->allowed, g_steal_pointer(&path));
    return refusal == NULL;
}

void pail_guard_note_written(PailGuard *guard, const char *path)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&guard->lock);
    g_hash_table_add(guard->written, pail_output_real_path(path));
}

bool pail_guard_has_written(PailGuard *guard, const char *path)
{
    g_autofree char *real = pail_output_real_path(path);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&guard->lock);
    return g_hash_table_contains(guard->written, real);
}

/* ---- Finished outputs */

static void drop(PailGuard *guard, Waiting *waiting, const char *cause)
{
    g_array_append_val(guard->lost, waiting->number);
    pail_error(waiting->diagnostics, waiting->where, "cannot write \"%s\": %s", waiting->name, cause);
    waiting_free(waiting);
}

static void put_in_place(PailGuard *guard, Waiting *waiting)
{
    g_autoptr(GError) error = NULL;
    if (!pail_output_file_keep(waiting->file, &error)) {
        drop(guard, waiting, error->message);
        return;
    }
    g_hash_table_add(guard->written, g_strdup(pail_output_file_path(waiting->file)));
    waiting_free(waiting);
}

/* Takes the output that waits to replace `inode` out of the queue, or returns NULL. */
static Waiting *take_waiting(PailGuard *guard, Inode inode)
{
    for (GList *link = guard->waiting.head; link; link = link->next) {
        Waiting *waiting = link->data;
        if (inode_equal(&waiting->replaces, &inode)) {
            g_queue_delete_link(&guard->waiting, link);
            return waiting;
        }
    }
    return NULL;
}

void pail_guard_keep(PailGuard *guard, const PailTarget *target, PailOutputFile *file, bool provisional,
                     PailDiagnostics *diagnostics)
{
    Waiting *waiting = g_new(Waiting, 1);
    *waiting =
        (Waiting){file, g_strdup(target->name), .where = {g_strdup(target->where.file), target->where.line},
                  .diagnostics = diagnostics};
    const char *path = pail_output_file_path(file);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&guard->lock);
    waiting->number = guard->output_count++;
    const char *refusal = judge(guard, target, path);
    if (refusal) {
        drop(guard, waiting, refusal);
        return;
    }
    if (g_hash_table_contains(guard->written, path) || !find_inode(path, &waiting->replaces)) {
        put_in_place(guard, waiting);
        return;
    }
    Waiting *outdated = take_waiting(guard, waiting->replaces);
    if (outdated && g_str_equal(pail_output_file_path(outdated->file), path))
        waiting_free(outdated);
    else if (outdated)
        put_in_place(guard, outdated); /* under another hard link */

    PailFileKind old = pail_file_kind(path);
    waiting->may_be_pass = old.by_pail || old.is_empty || is_earlier_map(target, old) || guard->overwrite;
    if (waiting->may_be_pass && !provisional)
        put_in_place(guard, waiting);
    else
        g_queue_push_tail(&guard->waiting, waiting);
    if (guard->waiting.length > MAX_WAITING)
        put_in_place(guard, g_queue_pop_head(&guard->waiting));
}

void pail_guard_advance(PailGuard *guard, PailGuardEvent event)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&guard->lock);
    for (guint count = guard->waiting.length; count > 0; count--) {
        Waiting *waiting = g_queue_pop_head(&guard->waiting);
        waiting->may_be_pass &= event != PAIL_GUARD_EDITS;
        if (waiting->may_be_pass || event == PAIL_GUARD_END)
            put_in_place(guard, waiting);
        else
            g_queue_push_tail(&guard->waiting, waiting);
    }
}

int pail_guard_output_count(PailGuard *guard)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&guard->lock);
    return guard->output_count;
}

PailOutputsState pail_guard_outputs_state(PailGuard *guard, int first, int end)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&guard->lock);
    for (guint i = 0; i < guard->lost->len; i++) {
        int number = g_array_index(guard->lost, int, i);
        if (number >= first && number < end)
            return PAIL_OUTPUTS_LOST;
    }
    for (const GList *link = guard->waiting.head; link; link = link->next) {
        const Waiting *waiting = link->data;
        if (waiting->number >= first && waiting->number < end)
            return PAIL_OUTPUTS_WAITING;
    }
    return PAIL_OUTPUTS_WRITTEN;
}

/* ---- Sources */

static void note_use(PailGuard *guard, const char *path, Use use)
{
    Inode inode;
    if (!find_inode(path, &inode))
        return;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&guard->lock);
    Waiting *waiting = take_waiting(guard, inode);
    if (waiting && waiting->may_be_pass) {
        put_in_place(guard, waiting);
        return;
    }
    if (waiting)
        drop(guard, waiting,
             "the job goes on to read the picture that is there; choose another name, or give "
             "--overwrite if it is only an earlier run's pass");
    if (use_of(guard, inode) >= use)
        return;
    size_t size = strlen(path) + 1;
    Source *source = g_malloc(sizeof *source + size);
    *source = (Source){inode, use};
    memcpy(source->path, path, size);
    g_hash_table_add(guard->sources, source);
}

void pail_guard_note_read(PailGuard *guard, const char *path)
{
    note_use(guard, path, USE_READ);
}

void pail_guard_note_named(PailGuard *guard, const char *path)
{
    note_use(guard, path, USE_NAMED);
}
