/* Flattens a struct, and all that it points to, into one block of bytes for another process of this build.
 *
 * The block holds the struct's own bytes and then, depth first, each array and string that it reaches.
 * Unpacking points them at each other again where they lie. As in XDR, one function for each type names its
 * pointers and serves both directions. It tests a pointer that may be NULL, as the sender's value comes too.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct PailCodec PailCodec;

typedef struct {
    size_t size;
    void (*visit)(PailCodec *codec, const void *value); /* NULL for a type without pointers */
    bool is_shared; /* several pointers may lead to one array, which is then packed once */
} PailLayout;

typedef enum {
    PAIL_PACK_BYTES, /* strings stay as they are, as paths and the scene's names must */
    PAIL_PACK_UTF8,  /* they are made valid, for showing */
} PailPackText;

/* The block's length is a multiple of 8. */
GByteArray *pail_pack(const PailLayout *layout, const void *value, PailPackText text);
/* Rewrites `block`, which is aligned like malloc's, so that it starts with the value. Any bytes are safe.
 * Returns how many of them the value takes, or 0 if they are malformed. */
size_t pail_unpack(const PailLayout *layout, void *block, size_t size);

/* ---- For `visit`. Each takes the address of a member of the value. */

/* An empty array arrives as NULL. */
void pail_codec_array(PailCodec *codec, const void *pointer, gint64 count, const PailLayout *layout);
/* NULL arrives as "". */
void pail_codec_text(PailCodec *codec, const char *const *pointer);
/* The same for a string that many values share. */
void pail_codec_name(PailCodec *codec, const char *const *pointer);
/* Keeps a stray byte from passing for a bool. */
void pail_codec_flag(PailCodec *codec, const bool *flag);

#define pail_codec_plain_array(codec, pointer, count)                                                        \
    pail_codec_array(codec, pointer, count, &(const PailLayout){.size = sizeof **(pointer)})
