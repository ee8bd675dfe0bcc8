/* See media_scan.h. */
#include "ri/interpreter.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Where a name is sought from. */
typedef struct {
    PailInterpreter *in;
    const PailSearchPaths *paths;
    int depth;
} Place;

static bool archive_holds_media(Place place, const char *name, const char *asker);

/* The first string of an argument, or "". */
static const char *word_at(const PailRequest *request, int index)
{
    const PailArgument *argument = index < request->argument_count ? &request->arguments[index] : NULL;
    return argument && argument->is_text && argument->count > 0 ? argument->strings[0] : "";
}

bool pail_request_makes_medium(const PailRequest *request)
{
    return g_str_equal(request->name, "Interior") ||
           (g_str_equal(request->name, "Geometry") && g_str_equal(word_at(request, 0), "volume"));
}

static bool leads_to_medium(Place place, const PailRequest *request)
{
    if (g_str_equal(request->name, "ReadArchive"))
        return archive_holds_media(place, word_at(request, 0), request->where.file);
    if (g_str_equal(request->name, "Procedural") && g_str_equal(word_at(request, 0), "DelayedReadArchive"))
        return archive_holds_media(place, word_at(request, 1), request->where.file);
    if (g_str_equal(request->name, "ObjectInstance"))
        return place.in->media_scan.objects_hold_media;
    return pail_request_makes_medium(request);
}

/* Binary RIB spells out these words too. Seeking them is many times faster than parsing. */
static bool has_clue(PailMediaScan *scan, int fd)
{
    static const char *const clues[] = {"Interior", "volume", "ReadArchive", "ObjectInstance"};
    enum { OVERLAP = sizeof "ObjectInstance" };
    size_t clue_count = G_N_ELEMENTS(clues) - !scan->objects_hold_media;
    PailRibInput input;
    pail_rib_input_init(&input, (PailRibSource){.fd = fd}, NULL);
    bool found = false;
    while (!found && scan->bytes_left > 0 && pail_rib_input_refill(&input)) {
        size_t length = input.end - input.cursor;
        for (size_t i = 0; i < clue_count && !found; i++)
            found = memmem(input.cursor, length, clues[i], strlen(clues[i])) != NULL;
        scan->bytes_left -= (int64_t)length;
        input.cursor = input.end - MIN(length, OVERLAP);
    }
    pail_rib_input_clear(&input);
    return found;
}

/* Its faults are told if it is ever expanded. */
static void ignore(G_GNUC_UNUSED void *user, G_GNUC_UNUSED const PailDiagnostic *diagnostic)
{
}

static bool parse_for_media(Place place, int fd, const char *path)
{
    g_autoptr(PailDiagnostics) unheard = pail_diagnostics_new(ignore, NULL);
    PailRibListener listener = {unheard, place.in->reader->sink.cancelled, .threads = 1};
    g_autoptr(PailRibParser) parser = pail_rib_parser_new((PailRibSource){.fd = fd}, path, &listener);
    place.paths = pail_search_paths_beside(place.paths, path);
    for (const PailRequest *request; (request = pail_rib_parser_next(parser));)
        if (leads_to_medium(place, request))
            return true;
    return false;
}

static bool file_holds_media(Place place, const char *path)
{
    PailMediaScan *scan = &place.in->media_scan;
    if (!scan->answers)
        scan->answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    void *answer;
    if (g_hash_table_lookup_extended(scan->answers, path, NULL, &answer))
        return answer != NULL;
    /* For a file that reads itself. */
    g_hash_table_insert(scan->answers, g_strdup(path), NULL);
    /* A pipe can be read only once. */
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool holds = has_clue(scan, fd) && lseek(fd, 0, SEEK_SET) == 0 && parse_for_media(place, fd, path);
    close(fd);
    g_hash_table_insert(scan->answers, g_strdup(path), GINT_TO_POINTER(holds));
    return holds;
}

/* Each request costs a few of the scan's bytes, so that archives which read each other come to an end. */
static bool requests_hold_media(Place place, const GArray *requests)
{
    place.in->media_scan.bytes_left -= (int64_t)(requests->len * sizeof(PailRequest));
    for (guint i = 0; i < requests->len; i++)
        if (leads_to_medium(place, &g_array_index(requests, PailRequest, i)))
            return true;
    return false;
}

static bool archive_holds_media(Place place, const char *name, const char *asker)
{
    if (place.depth++ == PAIL_MAX_ARCHIVE_DEPTH || place.in->media_scan.bytes_left <= 0)
        return false;
    const GArray *requests = pail_inline_archive_requests(place.in, name);
    if (requests)
        return requests_hold_media(place, requests);
    g_autofree char *path = pail_search_paths_locate(place.paths, PAIL_SEARCH_ARCHIVE, name, asker);
    return path && file_holds_media(place, path);
}

bool pail_archive_holds_media(PailInterpreter *in, const char *name)
{
    return archive_holds_media((Place){in, in->settings.options.search_paths, 0}, name,
                               in->reporter.where.file);
}
