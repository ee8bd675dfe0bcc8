/* Stateless randomness. Whatever looks random in a picture is a hash of a stable key, never the next
 * number of a shared stream, so that no pixel depends on the order of work. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint32_t pail_hash(uint32_t x)
{
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

static inline uint32_t pail_hash_pair(uint32_t a, uint32_t b)
{
    return pail_hash(pail_hash(a + 0x9e3779b9U) ^ b);
}

/* The key of child `index` of the thing with key `parent`. */
static inline uint64_t pail_hash_child(uint64_t parent, uint64_t index)
{
    uint64_t x = parent * 0x9e3779b97f4a7c15ULL + index + 1;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31);
}

/* Adds the bits of some floats to a key. */
static inline uint64_t pail_hash_floats(uint64_t key, const float *floats, int count)
{
    for (int i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &floats[i], sizeof bits);
        key = pail_hash_child(key, bits);
    }
    return key;
}

/* A hash as a number in [0, 1). */
static inline float pail_hash_to_unit(uint32_t hash)
{
    return (float)(hash >> 8) * 0x1p-24f;
}
