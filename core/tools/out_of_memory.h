/* GLib and C++ libraries abort when memory runs out. A program can do better than a core dump. */
#pragma once

/* From now on, that ends the process with a message that starts with `program`, and status 1. */
void pail_exit_when_out_of_memory(const char *program);
/* In place of 1. */
void pail_set_out_of_memory_status(int status);
