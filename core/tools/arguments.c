#include "tools/arguments.h"

#include <string.h>

bool pail_parse_integer(const char *text, int min, int max, int *result)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    gint64 number = 0;
    bool valid = g_ascii_string_to_signed(bare, 10, min, max, &number, NULL);
    *result = (int)number;
    return valid;
}

bool pail_parse_size(const char *text, int min, int max, int *width, int *height)
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    return g_strv_length(sides) == 2 && pail_parse_integer(sides[0], min, max, width) &&
           pail_parse_integer(sides[1], min, max, height);
}

bool pail_parse_frame_ranges(const char *text, GArray *ranges)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    for (char **part = parts; *part; part++) {
        char *first = g_strstrip(*part);
        char *dash = *first ? strpbrk(first + 1, "-:") : NULL; /* a first character may be a minus sign */
        if (dash)
            *dash = '\0';
        int ends[2] = {0};
        if (!pail_parse_integer(first, G_MININT, G_MAXINT, &ends[0]) ||
            !pail_parse_integer(dash ? dash + 1 : first, ends[0], G_MAXINT, &ends[1]))
            return false;
        g_array_append_vals(ranges, ends, 2);
    }
    return parts[0] != NULL;
}
