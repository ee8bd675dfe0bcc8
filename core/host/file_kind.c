#include "host/file_kind.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <tiffio.h>

#define MARK "Pail "
#define SEAL "# Pail replaces this file only while the text above has the SHA-256 sum "

enum { SEAL_LENGTH = sizeof SEAL - 1 + 64 + 1 };
enum { HEAD_SIZE = 1 << 16 }; /* more than any header that Pail writes */

/* ---- Pictures. The patterns match the start of a file. */

static const char TIFF_START[] = "II[*+]\\0|MM\\0[*+]";
static const char ZFILE_START[] = "\\xab\\x67\\x08\\x2f|\\x2f\\x08\\x67\\xab";
static const char POINT_CLOUD_START[] = "PailPtc\n";
static const char FOREIGN_CLOUD_START[] = "ptc\\0|\\x15\\xcd\\x5b\\x07";
static const char OTHER_PICTURES[] =
    "\\x89PNG\r\n|v/1\\x01|\\xff\\xd8\\xff|GIF8[79]a|BM.{4}\\0{4}|"
    "RIFF.{4}WEBP|#\\?(RADIANCE|RGBE)\n|P[1-6Ff]\\s+(#[^\n]*\\s+)*+\\d+\\s+\\d";

/* The first release left no mark in a PNG or an OpenEXR file, so those are known by their layout: a gamma
 * chunk alone before data at zlib's fastest level; the required attributes and a camera alone. */
static const char PAIL_PICTURES[] =
    "\\x89PNG.*?tEXtSoftware\\0" MARK "|"
    "v/1\\x01.*?software\\0string\\0.{4}" MARK "|"
    "\\x89PNG.{8}IHDR.{21}gAMA.{12}IDAT.[\\0-\\x3f]|"
    "v/1\\x01.{4}type.{25}compression.{18}dataWindow.{27}displayWindow.{27}lineOrder.{16}"
    "pixelAspectRatio.{15}screenWindowCenter.{17}screenWindowWidth.{15}"
    "channels.{12}([^\\0]+\\0.{16})+\\0worldToCamera.{74}\\0";

static bool starts_with(const char *head, size_t size, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
    return g_regex_match_full(regex, head, (gssize)size, 0, 0, NULL, NULL);
}

static int stay_silent(G_GNUC_UNUSED TIFF *tiff, G_GNUC_UNUSED void *user, G_GNUC_UNUSED const char *module,
                       G_GNUC_UNUSED const char *format, G_GNUC_UNUSED va_list arguments)
{
    return true;
}

static PailFileKind tiff_kind(const char *path)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, stay_silent, NULL);
    TIFFOpenOptionsSetWarningHandlerExtR(options, stay_silent, NULL);
    TIFF *tiff = TIFFOpenExt(path, "rmO", options);
    TIFFOpenOptionsFree(options);
    PailFileKind kind = {.is_picture = true};
    if (!tiff)
        return kind;
    const char *text = NULL;
    uint16_t channels = 0, format = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &channels);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    float *camera = NULL;
    bool holds_depths = channels == 1 && format == SAMPLEFORMAT_IEEEFP &&
                        TIFFGetField(tiff, TIFFTAG_PIXAR_MATRIX_WORLDTOCAMERA, &camera);
    kind.is_map = holds_depths || TIFFGetField(tiff, TIFFTAG_PIXAR_TEXTUREFORMAT, &text);
    kind.by_pail = TIFFGetField(tiff, TIFFTAG_SOFTWARE, &text) && g_str_has_prefix(text, MARK);
    TIFFClose(tiff);
    return kind;
}

/* ---- Sealed texts */

static char *seal_of(const char *text, size_t length)
{
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
    return g_strconcat(SEAL, sum, "\n", NULL);
}

static bool is_sealed(const char *text, size_t length)
{
    if (length < SEAL_LENGTH || memcmp(text + length - SEAL_LENGTH, SEAL, strlen(SEAL)) != 0)
        return false;
    g_autofree char *seal = seal_of(text, length - SEAL_LENGTH);
    return memcmp(text + length - SEAL_LENGTH, seal, SEAL_LENGTH) == 0;
}

bool pail_file_seal(const char *path)
{
    g_autoptr(GMappedFile) text = g_mapped_file_new(path, false, NULL);
    FILE *stream = text ? fopen(path, "ae") : NULL;
    if (!stream)
        return false;
    g_autofree char *seal = seal_of(g_mapped_file_get_contents(text), g_mapped_file_get_length(text));
    bool written = fputs(seal, stream) >= 0;
    return fclose(stream) == 0 && written;
}

PailFileKind pail_file_kind(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    if (!bytes)
        return (PailFileKind){.is_empty = file != NULL};
    size_t size = g_mapped_file_get_length(file), head_size = MIN(size, HEAD_SIZE);
    if (starts_with(bytes, head_size, TIFF_START))
        return tiff_kind(path);
    /* A zfile has no room for a mark, and nothing but a render makes one. */
    if (starts_with(bytes, head_size, ZFILE_START) || starts_with(bytes, head_size, POINT_CLOUD_START))
        return (PailFileKind){.is_picture = true, .is_map = true, .by_pail = true};
    if (starts_with(bytes, head_size, FOREIGN_CLOUD_START))
        return (PailFileKind){.is_picture = true, .is_map = true};
    if (starts_with(bytes, head_size, OTHER_PICTURES))
        return (PailFileKind){.is_picture = true, .by_pail = starts_with(bytes, head_size, PAIL_PICTURES)};
    return (PailFileKind){.by_pail = is_sealed(bytes, size)};
}
