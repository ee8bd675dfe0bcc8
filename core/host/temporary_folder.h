/* A private folder under TMPDIR that goes away however the process ends. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
    char *path;
    int lock, lifeline; /* descriptors */
} PailTemporaryFolder;

/* Also removes the folders that dead processes of this user and machine have left. */
PailTemporaryFolder *pail_temporary_folder_new(GError **error);
/* Removes it, with all that it holds. */
void pail_temporary_folder_free(PailTemporaryFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailTemporaryFolder, pail_temporary_folder_free)

G_END_DECLS
