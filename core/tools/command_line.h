/* The command line of `pail`. */
#pragma once

#include <pail/host.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAIL_EXIT_USAGE = 2 };

typedef enum { PAIL_SERVE_NONE, PAIL_SERVE_STILL, PAIL_SERVE_EXACT, PAIL_SERVE_PROGRESSIVE } PailServeMode;

typedef struct {
    PailJob job;
    PailRouting routing;
    char *statistics_path;
    char *edits_path;
    char *working_folder;
    char *ocio_config;
    FILE *progress_stream; /* for lines of "R90000 NN%"; or NULL */
    PailServeMode serve;
    bool show_version;
    bool list_plugins;

    const char *sources[2]; /* behind routing.sources */
    GArray *frames;         /* behind job.frames */
    GPtrArray *memory;      /* behind the other pointers */
} PailCommandLine;

/* False on bad usage. Prints the help and exits if that is asked for. Clear `options` either way. */
bool pail_command_line_parse(PailCommandLine *options, char **arguments, GError **error);
void pail_command_line_clear(PailCommandLine *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PailCommandLine, pail_command_line_clear)

/* Changes to `folder` unless that is NULL, and chooses the OpenColorIO config. Call it before there are
 * threads. */
bool pail_command_line_enter(const PailCommandLine *options, const char *folder, GError **error);

enum { PAIL_MAX_EDIT_BYTES = 1 << 30 };

/* The text of the file that --edits names, to be freed. */
char *pail_read_edits(const char *path, GError **error);
