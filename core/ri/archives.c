/* ReadArchive, and the inline archives of ArchiveBegin, which last for the job. */
#include "ri/interpreter.h"

#include "base/const.h"
#include "base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct PailArchive {
    PailStore *store;
    const char *name;
    PailLocation where;
    GArray *requests;
    int open_inside; /* definitions within this one */
};

/* ---- Inline archives */

static void archive_begin(PailInterpreter *in, const PailCall *call)
{
    PailStore *store = pail_store_new(NULL);
    PailArchive archive = {store, pail_intern(call->strings[0]), in->reporter.where,
                           .requests = g_array_new(FALSE, FALSE, sizeof(PailRequest))};
    pail_store_own(store, archive.requests, (GDestroyNotify)g_array_unref);
    in->archives.open = pail_store_keep(store, archive);
}

void pail_archive_record(PailInterpreter *in, const PailRequest *request)
{
    PailArchive *archive = in->archives.open;
    archive->open_inside +=
        (strcmp(request->name, "ArchiveBegin") == 0) - (strcmp(request->name, "ArchiveEnd") == 0);
    if (archive->open_inside >= 0) {
        PailRequest copy = pail_request_copy(request, archive->store->arena);
        g_array_append_val(archive->requests, copy);
        return;
    }
    if (!in->archives.stores)
        in->archives.stores = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pail_store_unref);
    g_hash_table_insert(in->archives.stores, pail_unconst(archive->name), archive->store);
    pail_names_define(&in->dictionary.names, PAIL_NAMES_ARCHIVE, archive->name, archive);
    in->archives.open = NULL;
}

static void archive_end(const PailCall *call)
{
    pail_call_error(call, "there is no ArchiveBegin to end");
}

void pail_archive_abandon(PailInterpreter *in)
{
    if (!in->archives.open)
        return;
    if (!in->reporter.stopped)
        pail_error(in->reader->sink.diagnostics, in->archives.open->where,
                   "the input ended before ArchiveEnd");
    pail_store_unref(g_steal_pointer(&in->archives.open)->store);
}

/* Its own requests may define it anew. */
static void replay(PailInterpreter *in, const PailArchive *archive)
{
    PailStore *outer = in->archives.replaying;
    in->archives.replaying = pail_store_ref(archive->store);
    for (guint i = 0; i < archive->requests->len && !in->reporter.stopped; i++)
        pail_interpret(in, &g_array_index(archive->requests, PailRequest, i));
    pail_store_unref(in->archives.replaying);
    in->archives.replaying = outer;
}

const GArray *pail_inline_archive_requests(const PailInterpreter *in, const char *name)
{
    const PailArchive *archive = pail_names_find(&in->dictionary.names, PAIL_NAMES_ARCHIVE, name);
    return archive ? archive->requests : NULL;
}

/* ---- Files */

void pail_read_file(PailInterpreter *in, const char *path, const char *name)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        pail_reporter_error(&in->reporter, "cannot open %s: %s", name, g_strerror(errno));
        return;
    }
    PailOptions *options = &in->settings.options;
    options->search_paths = pail_search_paths_beside(options->search_paths, name);
    g_autoptr(PailRibParser) parser = pail_interpreter_parser(in, (PailRibSource){.fd = fd}, name, false);
    pail_interpret_all(in, parser);
    close(fd);
}

static void read_archive_file(PailInterpreter *in, const char *name)
{
    g_autofree char *path = pail_search_paths_find_for(in->settings.options.search_paths, PAIL_SEARCH_ARCHIVE,
                                                       name, in->reporter.where.file);
    if (path)
        pail_read_file(in, path, path);
    else
        pail_reporter_error(&in->reporter, "cannot find the archive \"%s\"", name);
}

void pail_read_archive(PailInterpreter *in, const char *name)
{
    if (in->archives.depth == PAIL_MAX_ARCHIVE_DEPTH) {
        pail_reporter_refuse(&in->reporter,
                             "\"%s\" includes itself, or archives nest too deeply: the limit is %d", name,
                             PAIL_MAX_ARCHIVE_DEPTH);
        return;
    }
    if (++in->archives.reads > PAIL_MAX_ARCHIVE_READS) {
        pail_reporter_refuse(&in->reporter, "past the limit of %d archives read for one frame",
                             PAIL_MAX_ARCHIVE_READS);
        return;
    }
    const PailArchive *archive = pail_names_find(&in->dictionary.names, PAIL_NAMES_ARCHIVE, name);
    in->archives.depth++;
    if (archive)
        replay(in, archive);
    else
        read_archive_file(in, name);
    in->archives.depth--;
}

static void read_archive(PailInterpreter *in, const PailCall *call)
{
    const PailAssembly *assembly = in->state.assembly;
    pail_interpreter_begin_assembly(in);
    pail_read_archive(in, call->strings[0]);
    in->state.assembly = assembly;
}

const PailRule pail_archive_rules[] = {
    {"ArchiveBegin", "hp", PAIL_RULE_ALWAYS, .control = archive_begin},
    {"ArchiveEnd", "", 0, .act = archive_end},
    {"ReadArchive", "hp", PAIL_RULE_MOVES, .control = read_archive},
    {0},
};
