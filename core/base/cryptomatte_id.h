/* The numbers that stand for names in Cryptomatte 1.2. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t pail_rotate_left(uint32_t x, int bits)
{
    return x << bits | x >> (32 - bits);
}

/* MurmurHash3_x86_32 of the name. */
static inline uint32_t pail_cryptomatte_hash(const char *name)
{
    size_t length = strlen(name);
    uint32_t hash = 0;
    for (size_t start = 0; start < length; start += 4) {
        uint32_t word = 0;
        memcpy(&word, name + start, MIN(4, length - start));
        hash ^= pail_rotate_left(GUINT32_FROM_LE(word) * 0xcc9e2d51U, 15) * 0x1b873593U;
        if (start + 4 <= length)
            hash = pail_rotate_left(hash, 13) * 5 + 0xe6546b64U;
    }
    hash ^= (uint32_t)length;
    hash = (hash ^ hash >> 16) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    return hash ^ hash >> 16;
}

/* That hash as a float which is finite and normal, so never 0. */
static inline float pail_cryptomatte_id(const char *name)
{
    uint32_t bits = pail_cryptomatte_hash(name), exponent = bits >> 23 & 255;
    if (exponent == 0 || exponent == 255)
        bits ^= 1U << 23;
    float id;
    memcpy(&id, &bits, sizeof id);
    return id;
}
