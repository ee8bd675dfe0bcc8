/* The file choosers. GTK 4.10 replaces their interface, so no other file uses it. */
#pragma once

#include <gtk/gtk.h>

/* Not called if the user cancels. */
typedef void (*PailFileChosen)(GtkWindow *parent, GFile *file);

/* `near` is a file whose folder is shown first, or NULL. */
void pail_choose_scene(GtkWindow *parent, const char *near, PailFileChosen chosen);
void pail_choose_edits(GtkWindow *parent, const char *near, PailFileChosen chosen);
void pail_choose_output(GtkWindow *parent, const char *title, const char *near, const char *name,
                        PailFileChosen chosen);

typedef void (*PailMapChosen)(GtkWidget *asker, const char *path);
void pail_choose_map(GtkWidget *asker, const char *title, const char *near, PailMapChosen chosen);
