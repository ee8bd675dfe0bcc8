#include "tools/out_of_memory.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* Made beforehand, while there is memory. */
static char message_line[128];
static int exit_status = 1;
static void (*report_end)(void);

static void write_message(void)
{
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message_line, strlen(message_line));
}

void pail_exit_out_of_memory(void)
{
    /* Several threads tend to run out together. */
    static atomic_flag leaving = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&leaving))
        pause();
    report_end();
    _exit(exit_status);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *user)
{
    if (strstr(message, "failed to allocate"))
        pail_exit_out_of_memory();
    g_log_default_handler(domain, level, message, user);
}

/* With too little left to format its message, GLib aborts at once. If this returns, the abort goes on. */
static void on_abort(G_GNUC_UNUSED int number)
{
    if (errno == ENOMEM)
        pail_exit_out_of_memory();
}

void pail_report_when_out_of_memory(void (*report)(void))
{
    report_end = report;
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION, on_glib_error,
                      NULL);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = SA_RESETHAND}, NULL);
}

void pail_exit_when_out_of_memory(const char *program)
{
    g_snprintf(message_line, sizeof message_line, "%s: error: out of memory\n", program);
    pail_report_when_out_of_memory(write_message);
}

void pail_set_out_of_memory_status(int status)
{
    exit_status = status;
}
