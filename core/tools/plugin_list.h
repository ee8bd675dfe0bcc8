/* pail --list-plugins */
#pragma once

#include <pail/host.h>

/* Prints the host's plugins, then Pail's optional parts, with how to get those that are missing. */
void pail_print_plugin_list(PailHost *host);
