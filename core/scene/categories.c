/* See categories.h. */
#include "scene/categories.h"

#include "base/strings.h"

#include <glib.h>
#include <string.h>

static bool lists(const char *list, const char *word, size_t length)
{
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        size_t item = strcspn(list, ", ");
        if ((item == length && strncmp(list, word, length) == 0) || (length == 1 && *word == '*'))
            return true;
        list += item;
    }
    return false;
}

bool pail_categories_match(const char *wanted, const char *list)
{
    bool holds = true;
    for (; *wanted; wanted += *wanted != '\0') {
        wanted += strspn(wanted, " ");
        bool negated = *wanted == '-';
        wanted += negated;
        size_t length = strcspn(wanted, "&|, ");
        holds &= length == 0 || lists(list ? list : "", wanted, length) != negated;
        wanted += length + strspn(wanted + length, " ");
        if (*wanted == '|' || *wanted == ',') {
            if (holds)
                return true;
            holds = true;
        }
    }
    return holds;
}

const char *pail_categories_change(const char *list, const char *given)
{
    given += strspn(given, " ");
    const bool adds = *given == '+', removes = *given == '-';
    given += adds || removes;
    g_autofree char *all = g_strjoin(",", (adds || removes) && list ? list : "", given, NULL);
    g_auto(GStrv) names = g_strsplit_set(all, ", ", -1);
    g_autoptr(GString) kept = g_string_new("");
    for (char **name = names; *name; name++)
        if (**name && !(removes && lists(given, *name, strlen(*name))))
            g_string_append_printf(kept, "%s%s", kept->len > 0 ? "," : "", *name);
    return kept->len > 0 ? pail_intern(kept->str) : NULL;
}
