/* `pail --serve`: renders for a program that keeps the renderer out of its own process.
 * docs/serving.md has the protocol. */
#pragma once

#include "tools/command_line.h"

/* Returns when the still is done, or standard input ends. False if the scene or a request was faulty; `error`
 * is set unless the cause has been printed as a diagnostic. */
bool pail_serve(PailHost *host, const PailCommandLine *options, GError **error);
