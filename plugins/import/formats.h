/* What a converting program supplies beside its command line. USD has a program of its own, since OpenUSD
 * comes with another C++ library than the other readers use. */
#pragma once

#include <stdio.h>

#include "model/model.h"
#include "options.h"

G_BEGIN_DECLS

/* The program that converts `path` in place of this one, to be freed; or NULL. */
char *import_find_other_program(const char *path);

bool import_write_file(FILE *rib, const char *path, const ImportOptions *options,
                       const ImportListener *listener, GError **error);

G_END_DECLS
