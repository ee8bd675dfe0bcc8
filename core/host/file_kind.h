/* What an existing file holds, and whether Pail wrote it, judged by its contents and never by its name. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool is_empty;
    bool is_picture;
    bool is_map;  /* a picture that was prepared for lookups or holds depths, or a point cloud */
    bool by_pail; /* a picture that bears Pail's mark, or a sealed text that nobody has changed */
} PailFileKind;

/* `path` is a regular file. One that cannot be read is of no kind. */
PailFileKind pail_file_kind(const char *path);

/* Ends a text with a comment that holds its checksum. Sets errno on failure. */
bool pail_file_seal(const char *path);
