/* What the shells round C++ libraries share. Within them a fault is an exception. */
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/model.h"

namespace shell
{

[[noreturn]] G_GNUC_PRINTF(1, 2) inline void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    throw std::runtime_error(message);
}

/* A library's first line of complaint. */
inline std::string first_line(const std::string &text)
{
    return text.substr(0, text.find('\n'));
}

template <typename Work> bool catching(GError **error, Work work)
{
    try {
        work();
        return true;
    } catch (const std::bad_alloc &) {
        return pail_fail(error, "there is not enough memory");
    } catch (const std::exception &fault) {
        return pail_fail(error, "%s", fault.what());
    }
}

/* A copy that the model owns. */
template <typename Item> Item *keep(ImportModel *model, const std::vector<Item> &items)
{
    return static_cast<Item *>(import_keep(model, g_memdup2(items.data(), items.size() * sizeof(Item))));
}

/* The item that an index in a file names. */
template <typename Items> auto &at(Items &items, int64_t index, const char *kind)
{
    if (index < 0 || uint64_t(index) >= items.size())
        fail("there is no %s %" G_GINT64_FORMAT, kind, index);
    return items[size_t(index)];
}

} // namespace shell
