#include "model/edits_file.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "model/edits_rib.h"
#include "model/properties_rib.h"

static void clear_contents(PailEditsFile *file)
{
    g_clear_pointer(&file->text, g_free);
    g_clear_pointer(&file->verbatim, g_free);
    pail_edits_set(&file->edits, NULL);
    g_clear_pointer(&file->deleted, g_hash_table_unref);
    g_clear_pointer(&file->properties, g_array_unref);
}

void pail_edits_file_set_text(PailEditsFile *file, const char *text)
{
    pail_assert(text != file->text);
    clear_contents(file);
    size_t verbatim_length;
    file->edits = pail_edits_from_rib(text, &verbatim_length);
    file->text = g_strdup(text);
    file->verbatim = g_strndup(text, verbatim_length);
    file->deleted = pail_edits_find_deleted(file->verbatim);
    file->properties = g_array_new(FALSE, FALSE, sizeof(PailProperty));
    pail_properties_read_snapshots(file->properties, file->verbatim);
    pail_properties_read_groups(file->properties, file->verbatim);
}

void pail_edits_file_clear(PailEditsFile *file)
{
    clear_contents(file);
    g_clear_pointer(&file->path, g_free);
    g_clear_pointer(&file->fault, g_free);
}

char *pail_edits_file_read(PailEditsFile *file)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    size_t length;
    g_clear_pointer(&file->fault, g_free);
    if (!g_file_get_contents(file->path, &text, &length, &error))
        file->fault = g_strdup(error->message);
    else if (strlen(text) < length)
        file->fault = g_strdup(_("Edits must be plain ASCII RIB"));
    return file->fault ? NULL : g_steal_pointer(&text);
}

bool pail_edits_file_is_at(const PailEditsFile *file, const char *path)
{
    GStatBuf first, second;
    return g_stat(path, &first) == 0 && g_stat(file->path, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The mode counts too, since root may write anything. */
bool pail_path_is_read_only(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 && (!(status.st_mode & 0222) || g_access(path, W_OK) != 0);
}

bool pail_path_write_text(const char *path, const char *text, GError **error)
{
    if (pail_path_is_read_only(path)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_READ_ONLY, _("That file is read-only"));
        return false;
    }
    g_autofree char *target = realpath(path, NULL);
    GStatBuf status;
    bool exists = target && g_stat(target, &status) == 0;
    if (!g_file_set_contents_full(target ? target : path, text, -1,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  exists ? (int)status.st_mode & 0777 : 0666, error))
        return false;
    if (exists)
        g_chmod(target, (int)status.st_mode & 0777); /* whatever the umask */
    return true;
}
