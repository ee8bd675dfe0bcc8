#include "texture/tiff_file.h"

G_GNUC_PRINTF(4, 0)
static int note_error(G_GNUC_UNUSED TIFF *tiff, void *user, G_GNUC_UNUSED const char *module,
                      const char *format, va_list arguments)
{
    PailTiffFile *file = user;
    if (!file->message[0])
        g_vsnprintf(file->message, sizeof file->message, format, arguments);
    return 1;
}

/* These decoders only warn of damaged data, and make up the pixels. */
G_GNUC_PRINTF(4, 0)
static int note_warning(TIFF *tiff, void *user, const char *module, const char *format, va_list arguments)
{
    bool is_damage = module && (g_str_equal(module, "JPEGLib") || g_str_has_prefix(module, "Fax") ||
                                g_str_equal(module, "PackBitsDecode"));
    return is_damage ? note_error(tiff, user, module, format, arguments) : 1;
}

TIFFOpenOptions *pail_tiff_file_options(PailTiffFile *file)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)PAIL_IMAGE_MAX_BYTES);
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, file);
    TIFFOpenOptionsSetWarningHandlerExtR(options, note_warning, file);
    file->message[0] = '\0';
    return options;
}

bool pail_tiff_file_fail(const PailTiffFile *file, GError **error)
{
    return pail_fail(error, "the tiff file is damaged or cut short%s%s", file->message[0] ? ": " : "",
                     file->message);
}
