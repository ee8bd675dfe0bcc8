/* GLib and C++ libraries abort when memory runs out. A program can do better than a core dump. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* From now on, that ends the process with a message that starts with `program`, and status 1. */
void pail_exit_when_out_of_memory(const char *program);
/* The same, with `report` to give the message. */
void pail_report_when_out_of_memory(void (*report)(void));
/* In place of 1. */
void pail_set_out_of_memory_status(int status);

/* After one of the first two: ends the process now, as they say. */
G_GNUC_NORETURN void pail_exit_out_of_memory(void);

G_END_DECLS
