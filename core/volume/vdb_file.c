#include "volume/vdb_file.h"

#include "base/error.h"
#include "base/module.h"

#include <gio/gio.h>

typedef struct {
    GSubprocess *process;
    GInputStream *output;
} Reader;

/* `index` may be NULL. */
static bool start(Reader *reader, const char *const *folders, const char *path, const char *index,
                  GError **error)
{
    enum { BUFFER_SIZE = 1 << 16 };
    g_autofree char *program = pail_module_find(folders, PAIL_VDB_PROGRAM, error);
    if (!program)
        return false;
    /* With the descriptors left alone, GLib need not fork a process that may be very large. */
    reader->process = g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE |
                                           G_SUBPROCESS_FLAGS_INHERIT_FDS,
                                       error, program, path, index, NULL);
    if (reader->process)
        reader->output =
            g_buffered_input_stream_new_sized(g_subprocess_get_stdout_pipe(reader->process), BUFFER_SIZE);
    return reader->process != NULL;
}

static bool receive(const Reader *reader, void *to, size_t size)
{
    size_t received = 0;
    return g_input_stream_read_all(reader->output, to, size, &received, NULL, NULL) && received == size;
}

static bool receive_header(const Reader *reader, PailVdbGrid *header)
{
    bool received = receive(reader, header, sizeof *header);
    header->name[sizeof header->name - 1] = header->refusal[sizeof header->refusal - 1] = '\0';
    return received;
}

/* Waits for the process to end. It fails if that does, or with a `fault` of the caller's. */
static bool finish(Reader *reader, const char *fault, GError **error)
{
    g_autoptr(GSubprocess) process = reader->process;
    g_autoptr(GInputStream) output = reader->output;
    g_input_stream_close(output, NULL, NULL);
    char message[512] = "";
    g_input_stream_read_all(g_subprocess_get_stderr_pipe(process), message, sizeof message - 1, &(size_t){0},
                            NULL, NULL);
    g_input_stream_close(g_subprocess_get_stderr_pipe(process), NULL, NULL);
    bool succeeded = g_subprocess_wait_check(process, NULL, NULL);
    if (!succeeded && g_subprocess_get_if_exited(process) && *message)
        return pail_fail(error, "%s", g_strchomp(message));
    return (succeeded && !fault) || pail_fail(error, "%s", fault ? fault : "it is damaged");
}

GArray *pail_vdb_list_grids(const char *const *plugin_folders, const char *path, GError **error)
{
    Reader reader;
    if (!start(&reader, plugin_folders, path, NULL, error))
        return NULL;
    g_autoptr(GArray) headers = g_array_new(FALSE, FALSE, sizeof(PailVdbGrid));
    for (PailVdbGrid header; receive_header(&reader, &header);)
        g_array_append_val(headers, header);
    return finish(&reader, NULL, error) ? g_steal_pointer(&headers) : NULL;
}

/* Returns a fault, or NULL. */
static const char *receive_grid(const Reader *reader, PailVoxelGrid **grid)
{
    PailVdbGrid header;
    if (!receive_header(reader, &header) || pail_voxel_grid_refusal(&header))
        return "it is damaged";
    *grid = pail_voxel_grid_new(&header);
    if (!*grid)
        return "there is no memory for its voxels";
    for (int64_t i = 0; i < header.leaf_count + header.tile_count; i++) {
        PailVdbNode node;
        float values[3 * PAIL_LEAF_VOXELS];
        if (!receive(reader, &node, sizeof node) ||
            !receive(reader, values, pail_voxel_grid_node_bytes(*grid, &node)) ||
            !pail_voxel_grid_add(*grid, &node, values))
            return "it is damaged";
    }
    return NULL;
}

PailVoxelGrid *pail_vdb_read_grid(const char *const *plugin_folders, const char *path, int index,
                                  GError **error)
{
    g_autofree char *number = g_strdup_printf("%d", index);
    Reader reader;
    if (!start(&reader, plugin_folders, path, number, error))
        return NULL;
    g_autoptr(PailVoxelGrid) grid = NULL;
    return finish(&reader, receive_grid(&reader, &grid), error) ? g_steal_pointer(&grid) : NULL;
}
