/* Where a renderer keeps the finished parts of a frame, so that a later run of the same job can go on from
 * them. The host decides whether an earlier run was of the same job, and when parts reach the disk.
 *
 * A part is some bytes under a number of the renderer's choice. Any set of parts must be of use by itself,
 * since a kill loses the latest. */
#pragma once

#include <pail/renderer.h>

struct PailCheckpoint {
    void *user;
    /* From any thread: what the frame renders from now on may differ from another run's, so it is not kept.
     */
    void (*stop_keeping)(void *user);
    /* After frame_begin. `layout` names all that the parts' form depends on. False if the frame has no
     * checkpoint; otherwise any thread may call the next two until frame_end. */
    bool (*open)(void *user, const char *layout);
    /* A part of exactly `size` bytes from an earlier run, which may be unaligned; or NULL. */
    const void *(*find)(void *user, uint32_t part, size_t size);
    void (*add)(void *user, uint32_t part, const void *bytes, size_t size);
};
