/* A loaded display driver, and the rule that calls into it overlap only if it says that they may. */
#pragma once

#include <glib.h>
#include <pail/display.h>

typedef struct {
    __typeof__(DspyImageOpen) *open;
    __typeof__(DspyImageData) *data; /* or NULL */
    __typeof__(DspyImageClose) *close;
    PailDisplayExtras extras;
    PailObserver observer;
    GMutex *lock; /* shared by every image of this module in the process */
} PailDriver;

/* The path of the driver `name` in `folders`, or NULL. */
char *pail_driver_find(const char *const *folders, const char *name);
bool pail_driver_load(PailDriver *driver, const char *path, GError **error);

/* Every call into a driver stands between these two. What it tells DspyError() is added to `messages`.
 * Unless `wait` is set, entering fails while another thread is inside. */
bool pail_driver_enter(const PailDriver *driver, GString *messages, bool wait);
/* For the buckets of a driver with PAIL_DISPLAY_CONCURRENT. */
void pail_driver_enter_unlocked(const PailDriver *driver, GString *messages);
void pail_driver_leave(const PailDriver *driver);
