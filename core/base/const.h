/* The one place where const is dropped. */
#pragma once

/* For a library that takes a plain pointer and never writes through it, as GLib's containers do. What comes
 * back out of the container is read through a const pointer again. */
static inline void *pail_unconst(const void *pointer)
{
    union {
        const void *in;
        void *out;
    } same = {pointer};
    return same.out;
}
