#include "model/memory_limit.h"

#include <algorithm>
#include <new>
#include <sys/resource.h>

#include "tools/out_of_memory.h"

namespace
{

enum { DEFAULT_MEGABYTES = 512, BYTES_PER_FILE_BYTE = 1000 };

/* The limit is the process's, so these are too. */
const ImportListener *told;
rlimit inherited;
rlim_t allowance;

rlim_t base_megabytes()
{
    const char *text = g_getenv("PAIL_IMPORT_MEMORY");
    guint64 megabytes = 0;
    bool valid = text && g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &megabytes, nullptr);
    return valid ? megabytes : rlim_t{DEFAULT_MEGABYTES};
}

void report()
{
    setrlimit(RLIMIT_DATA, &inherited);
    char message[200];
    g_snprintf(message, sizeof message,
               "out of memory: the limit for a model is %d MB, which PAIL_IMPORT_MEMORY raises, and %d times "
               "the size of its files",
               int(base_megabytes()), BYTES_PER_FILE_BYTE);
    told->error(told->user, message);
}

} // namespace

void import_memory_limit_start(const ImportListener *listener)
{
    /* A sanitizer maps more than any limit allows. */
    if (IMPORT_IS_SANITIZED || getrlimit(RLIMIT_DATA, &inherited) != 0)
        return;
    told = listener;
    pail_report_when_out_of_memory(report);
    std::set_new_handler(pail_exit_out_of_memory);
    allowance = base_megabytes() << 20;
    import_memory_limit_extend(0);
}

void import_memory_limit_extend(size_t file_size)
{
    if (!told)
        return;
    allowance += BYTES_PER_FILE_BYTE * rlim_t{file_size};
    const rlimit limit = {std::min(allowance, inherited.rlim_cur), inherited.rlim_max};
    setrlimit(RLIMIT_DATA, &limit);
}
