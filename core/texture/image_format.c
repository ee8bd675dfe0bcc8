/* Left to itself, OpenImageIO offers an unknown file to each of its readers. One of them is FFmpeg, which
 * follows playlists to other files and hosts, so the reader is chosen here. */
#include "texture/image_format.h"

#include <glib.h>
#include <stdio.h>

enum { START_SIZE = 16 };

static const struct {
    const char *name;
    const char *start, *ending; /* patterns for the first bytes, and for the file's name */
} formats[] = {
    {PAIL_FORMAT_TIFF, "^(II[*+]\\x00|MM\\x00[*+])", "\\.tiff?$"},
    {PAIL_FORMAT_PIXAR_ZFILE, "^\\xab\\x67\\x08\\x2f", NULL},
    {PAIL_FORMAT_AQSIS_ZFILE, "^Aqsis ZFile", NULL},
    {PAIL_FORMAT_IES, "^IES(NA|:)", "\\.ies$"},
    {"png", "^\\x89PNG", "\\.png$"},
    {"jpeg", "^\\xff\\xd8", "\\.jpe?g$"},
    {"openexr", "^v/1\\x01", "\\.exr$"},
    {"hdr", "^#\\?", "\\.hdr$"},
    {"webp", "^RIFF....WEBP", "\\.webp$"},
    {"bmp", "^BM", "\\.bmp$"},
    {"gif", "^GIF8", "\\.gif$"},
    {"pnm", "^P[1-6fF]\\s", "\\.p[bgpnf]m$"},
    {"dds", "^DDS ", "\\.dds$"},
    {"psd", "^8BPS", "\\.psd$"},
    {"targa", NULL, "\\.tga$"},
};

static gboolean matches(const char *pattern, GRegexCompileFlags flags, const char *bytes, gssize length)
{
    g_autoptr(GRegex) regex = pattern ? g_regex_new(pattern, G_REGEX_RAW | flags, 0, NULL) : NULL;
    return regex && g_regex_match_full(regex, bytes, length, 0, 0, NULL, NULL);
}

const char *pail_image_format_of_bytes(const void *bytes, size_t size, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (matches(formats[i].start, G_REGEX_DOTALL, bytes, (gssize)MIN(size, START_SIZE)))
            return formats[i].name;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (matches(formats[i].ending, G_REGEX_CASELESS, name, -1))
            return formats[i].name;
    return NULL;
}

const char *pail_image_format(const char *path)
{
    char start[START_SIZE] = "";
    FILE *file = fopen(path, "rbe");
    size_t size = file ? fread(start, 1, sizeof start, file) : 0;
    if (file)
        fclose(file);
    return pail_image_format_of_bytes(start, size, path);
}
