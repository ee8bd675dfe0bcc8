#include "codec.h"

#include <string.h>

#include "base/assert.h"
#include "base/const.h"

enum { ALIGNMENT = 8, FIRST_CAPACITY = 2048 };

struct PailCodec {
    GByteArray *packed; /* NULL while unpacking */
    PailPackText text;
    char *next, *end; /* what is left to unpack */
    bool failed;
    GHashTable *shared; /* a set of Shared; made on first use */
};

/* Both ends know a shared array or string by its address in the sender. */
typedef struct {
    const void *address;
    gint64 count;
    const PailLayout *layout; /* NULL for a string */
    const void *unpacked;
} Shared;

static guint hash_shared(const void *shared)
{
    return g_direct_hash(((const Shared *)shared)->address);
}

static gboolean is_same_shared(const void *first, const void *second)
{
    const Shared *a = first, *b = second;
    return a->address == b->address && a->count == b->count && a->layout == b->layout;
}

/* Its `unpacked` is NULL the first time. */
static Shared *find_shared(PailCodec *codec, Shared key)
{
    if (!codec->shared)
        codec->shared = g_hash_table_new_full(hash_shared, is_same_shared, g_free, NULL);
    Shared *shared = g_hash_table_lookup(codec->shared, &key);
    if (!shared) {
        shared = g_memdup2(&key, sizeof key);
        g_hash_table_add(codec->shared, shared);
    }
    return shared;
}

static size_t padding_after(size_t size)
{
    return -size % ALIGNMENT;
}

static void append(PailCodec *codec, const void *data, size_t size)
{
    static const guint8 zeros[ALIGNMENT];
    g_byte_array_append(codec->packed, data, size);
    g_byte_array_append(codec->packed, zeros, padding_after(size));
}

/* NULL if the block is too short. */
static const void *take(PailCodec *codec, gint64 count, size_t item_size)
{
    size_t left = (size_t)(codec->end - codec->next) / ALIGNMENT * ALIGNMENT;
    codec->failed |= count < 0 || (guint64)count > left / item_size;
    if (codec->failed)
        return NULL;
    const char *start = codec->next;
    codec->next += count * item_size + padding_after(count * item_size);
    return start;
}

static const void *load_pointer(const void *pointer)
{
    const void *address;
    memcpy(&address, pointer, sizeof address);
    return address;
}

static void store_pointer(const PailCodec *codec, const void *pointer, const void *address)
{
    if (!codec->packed)
        memcpy(pail_unconst(pointer), &address, sizeof address);
}

/* This and the next return where the data are for this end. */
static const void *code_items(PailCodec *codec, const void *items, gint64 count, const PailLayout *layout)
{
    if (codec->packed) {
        pail_assert(items && count > 0);
        append(codec, items, count * layout->size);
    } else {
        items = take(codec, count, layout->size);
    }
    for (gint64 i = 0; layout->visit && !codec->failed && i < count; i++)
        layout->visit(codec, (const char *)items + i * layout->size);
    return codec->failed ? NULL : items;
}

static const char *code_text(PailCodec *codec, const char *text)
{
    if (!codec->packed)
        return take(codec, (gint64)strnlen(codec->next, codec->end - codec->next) + 1, 1);
    text = text ? text : "";
    g_autofree char *valid = codec->text == PAIL_PACK_UTF8 && !g_utf8_validate(text, -1, NULL)
                                 ? g_utf8_make_valid(text, -1)
                                 : NULL;
    append(codec, valid ? valid : text, strlen(valid ? valid : text) + 1);
    return text;
}

void pail_codec_array(PailCodec *codec, const void *pointer, gint64 count, const PailLayout *layout)
{
    const void *address = load_pointer(pointer);
    Shared alone = {0};
    Shared *array = layout->is_shared ? find_shared(codec, (Shared){address, count, layout, NULL}) : &alone;
    if (count != 0 && !array->unpacked)
        array->unpacked = code_items(codec, address, count, layout);
    store_pointer(codec, pointer, array->unpacked);
}

void pail_codec_text(PailCodec *codec, const char *const *pointer)
{
    store_pointer(codec, pointer, code_text(codec, *pointer));
}

void pail_codec_name(PailCodec *codec, const char *const *pointer)
{
    Shared *name = find_shared(codec, (Shared){.address = *pointer});
    if (!name->unpacked)
        name->unpacked = code_text(codec, *pointer);
    store_pointer(codec, pointer, name->unpacked);
}

void pail_codec_flag(PailCodec *codec, const bool *flag)
{
    if (!codec->packed)
        *(bool *)pail_unconst(flag) = *(const guint8 *)flag != 0;
}

GByteArray *pail_pack(const PailLayout *layout, const void *value, PailPackText text)
{
    PailCodec codec = {.packed = g_byte_array_sized_new(FIRST_CAPACITY), .text = text};
    code_items(&codec, value, 1, layout);
    g_clear_pointer(&codec.shared, g_hash_table_unref);
    return codec.packed;
}

size_t pail_unpack(const PailLayout *layout, void *block, size_t size)
{
    PailCodec codec = {.next = block, .end = (char *)block + size};
    code_items(&codec, NULL, 1, layout);
    g_clear_pointer(&codec.shared, g_hash_table_unref);
    return codec.failed ? 0 : (size_t)(codec.next - (char *)block);
}
