/* The blocks of the camera and of lights; properties_rib.c has the others. */
#include "model/edits_rib.h"

#include <string.h>

#include "model/properties_rib.h"

#define SOLO_MARK "#solo"

/* The blocks are those of the camera, the lights, the properties and solo. */
enum { MOST_BLOCKS = 3 + PAIL_PROPERTY_BLOCKS };

/* ---- Writing */

static void write_light(GString *text, const PailLightInfo *change, PailChangeFlags flags)
{
    bool is_scoped = flags & (PAIL_CHANGE_SHADOWS | PAIL_CHANGE_PLACED);
    if (!is_scoped && !(flags & PAIL_CHANGE_ADDED) && change->parameter_count == 0)
        return;
    g_string_append(text, is_scoped ? "  AttributeBegin\n" : "");
    if (flags & PAIL_CHANGE_SHADOWS)
        g_string_append_printf(text, "    Attribute \"light\" \"shadows\" [\"%s\"]\n",
                               change->traced_shadows ? "on" : "off");
    if (flags & PAIL_CHANGE_PLACED)
        pail_text_write_matrix(text, "    ", change->placement);
    g_string_append(text, is_scoped ? "    " : "  ");
    if (flags & PAIL_CHANGE_ADDED) {
        g_string_append(text, "LightSource ");
        pail_rib_write_string(text, change->shader);
    } else {
        g_string_append(text, "EditLight");
    }
    g_string_append_c(text, ' ');
    pail_rib_write_handle(text, change->handle);
    for (int i = 0; i < change->parameter_count; i++)
        pail_text_write_parameter(text, &change->parameters[i]);
    g_string_append(text, is_scoped ? "\n  AttributeEnd\n" : "\n");
}

static void write_request(GString *text, const char *name, const char *handle, const char *rest)
{
    g_string_append_printf(text, "  %s ", name);
    pail_rib_write_handle(text, handle);
    g_string_append_printf(text, "%s\n", rest);
}

static void write_changes(GString *text, const PailEdits *edits)
{
    g_string_append(text, PAIL_BLOCK_START "\"light\"\n");
    for (int i = 0; i < pail_rig_count(edits->changes); i++) {
        const PailLightInfo *change = pail_rig_light(edits->changes, i);
        PailChangeFlags flags = edits->flags->data[i];
        pail_assert(!(flags & PAIL_CHANGE_REMOVED) || flags == PAIL_CHANGE_REMOVED);
        write_light(text, change, flags);
        if (flags & PAIL_CHANGE_MUTED)
            write_request(text, "Illuminate", change->handle, change->muted ? " 0" : " 1");
        if (flags & PAIL_CHANGE_REMOVED)
            write_request(text, "RemoveLight", change->handle, "");
    }
    g_string_append(text, "EditEnd\n");
}

/* It has a block of its own, so that the lights' own mutes are still there when it ends. */
static void write_solo(GString *text, const char *solo, const PailRig *lights)
{
    g_string_append(text, PAIL_BLOCK_START "\"light\"\n");
    write_request(text, "Illuminate", solo, " 1  " SOLO_MARK);
    int count = pail_rig_find(lights, solo) ? pail_rig_count(lights) : 0;
    for (int i = 0; i < count; i++)
        if (pail_rig_light(lights, i)->handle != solo)
            write_request(text, "Illuminate", pail_rig_light(lights, i)->handle, " 0");
    g_string_append(text, "EditEnd\n");
}

char *pail_edits_to_rib(const PailEdits *edits, const PailRig *lights)
{
    GString *text = g_string_new(NULL);
    if (edits->has_camera) {
        g_string_append(text, PAIL_BLOCK_START "\"camera\"\n");
        pail_text_write_matrix(text, "  ", edits->world_to_camera);
        g_string_append(text, "EditEnd\n");
    }
    if (pail_rig_count(edits->changes) > 0)
        write_changes(text, edits);
    pail_properties_write_blocks(edits->properties, text);
    if (edits->solo)
        write_solo(text, edits->solo, lights);
    pail_properties_write_snapshots(edits->properties, text);
    return g_string_free(text, FALSE);
}

/* ---- Reading */

typedef struct {
    PailTokens *tokens;
    PailEdits *edits;
    PailRig *solo_block; /* the lights that it names */
    PailChangeFlags scope_flags;
    PailLightInfo scope; /* the placement and shadows since AttributeBegin */
} Reader;

static void read_parameter(Reader *reader, PailLightInfo *change)
{
    PailParameter parameter;
    g_autoptr(GArray) values G_GNUC_UNUSED = pail_text_read_parameter(reader->tokens, &parameter);
    if (parameter.count > 0 && parameter.count % pail_type_width(parameter.type) == 0)
        pail_rig_set_parameter(reader->edits->changes, change, &parameter);
}

/* The change to the light that the next token names; NULL if a removal would meet another change. */
static PailLightInfo *read_handle(Reader *reader, PailChangeFlags flags)
{
    const char *handle = pail_text_read_value(reader->tokens);
    if (pail_rig_find(reader->edits->changes, handle) &&
        (flags | pail_edits_flags(reader->edits, handle)) & PAIL_CHANGE_REMOVED)
        return NULL;
    return pail_edits_touch(reader->edits, handle, flags);
}

/* `shader` is NULL for EditLight. */
static bool read_light(Reader *reader, const char *shader)
{
    PailLightInfo *change = read_handle(reader, reader->scope_flags | (shader ? PAIL_CHANGE_ADDED : 0));
    if (!change)
        return false;
    if (shader)
        change->shader = shader;
    change->traced_shadows = reader->scope.traced_shadows;
    if (reader->scope_flags & PAIL_CHANGE_PLACED)
        memcpy(change->placement, reader->scope.placement, sizeof change->placement);
    while (*pail_text_peek(reader->tokens) == '"')
        read_parameter(reader, change);
    return true;
}

static bool read_illuminate(Reader *reader)
{
    const char *handle = pail_text_token_value(pail_text_peek(reader->tokens));
    guint mark = reader->tokens->next + 2;
    if (mark < reader->tokens->list->len && g_str_equal(reader->tokens->list->pdata[mark], SOLO_MARK))
        reader->edits->solo = handle;
    if (reader->edits->solo) {
        pail_rig_add(reader->solo_block, &(PailLightInfo){.handle = handle});
        reader->tokens->next += 2;
        pail_text_accept(reader->tokens, SOLO_MARK);
        return true;
    }
    PailLightInfo *change = read_handle(reader, PAIL_CHANGE_MUTED);
    if (change)
        change->muted = g_str_equal(pail_text_read_value(reader->tokens), "0");
    return change != NULL;
}

/* False for a request that the writer never uses. */
static bool read_request(Reader *reader)
{
    if (pail_text_accept(reader->tokens, "EditBegin")) {
        const char *kind = pail_text_read_value(reader->tokens);
        if (!g_str_equal(kind, "camera"))
            return pail_properties_read_block(reader->edits->properties, kind, reader->tokens);
        reader->edits->has_camera = pail_text_accept(reader->tokens, "ConcatTransform");
        pail_text_read_matrix(reader->tokens, reader->edits->world_to_camera);
    } else if (pail_text_accept(reader->tokens, "ConcatTransform")) {
        reader->scope_flags |= PAIL_CHANGE_PLACED;
        pail_text_read_matrix(reader->tokens, reader->scope.placement);
    } else if (pail_text_accept(reader->tokens, "Attribute")) {
        reader->scope_flags |= PAIL_CHANGE_SHADOWS;
        reader->tokens->next += 3;
        reader->scope.traced_shadows = g_str_equal(pail_text_read_value(reader->tokens), "on");
        return pail_text_accept(reader->tokens, "]");
    } else if (pail_text_accept(reader->tokens, "AttributeEnd")) {
        reader->scope_flags = 0;
    } else if (pail_text_accept(reader->tokens, "LightSource")) {
        return read_light(reader, pail_text_read_value(reader->tokens));
    } else if (pail_text_accept(reader->tokens, "EditLight")) {
        return read_light(reader, NULL);
    } else if (pail_text_accept(reader->tokens, "Illuminate")) {
        return read_illuminate(reader);
    } else if (pail_text_accept(reader->tokens, "RemoveLight")) {
        return read_handle(reader, PAIL_CHANGE_REMOVED) != NULL;
    } else {
        return pail_text_accept(reader->tokens, "AttributeBegin") ||
               pail_text_accept(reader->tokens, "EditEnd");
    }
    return true;
}

/* NULL unless `text` is just what the writer makes of the result. */
static PailEdits *read_blocks(const char *text)
{
    PailTokens tokens = pail_text_split(text);
    g_autoptr(GPtrArray) list G_GNUC_UNUSED = tokens.list;
    g_autoptr(PailEdits) edits = pail_edits_new(NULL);
    g_autoptr(PailRig) solo_block = pail_rig_new(NULL, 0);
    Reader reader = {.tokens = &tokens, .edits = edits, .solo_block = solo_block};
    while (*pail_text_peek(&tokens))
        if (!read_request(&reader))
            return NULL;
    g_autofree char *again = pail_edits_to_rib(edits, solo_block);
    return g_str_equal(again, text) ? g_steal_pointer(&edits) : NULL;
}

PailEdits *pail_edits_from_rib(const char *text, size_t *verbatim_length)
{
    g_autoptr(PailEdits) snapshots = pail_edits_new(NULL);
    g_autofree char *blocks =
        g_strndup(text, pail_properties_read_last_snapshots(snapshots->properties, text));
    PailEdits *edits = pail_edits_new(NULL);
    *verbatim_length = strlen(blocks);
    for (int count = 0; count < MOST_BLOCKS; count++) {
        const char *start = g_strrstr_len(blocks, (gssize)*verbatim_length, PAIL_BLOCK_START);
        PailEdits *more = start ? read_blocks(start) : NULL;
        if (!more)
            break;
        pail_edits_unref(edits);
        edits = more;
        *verbatim_length = start - blocks;
    }
    g_array_append_vals(edits->properties, snapshots->properties->data, snapshots->properties->len);
    return edits;
}

GHashTable *pail_edits_find_deleted(const char *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^ *Illuminate (" PAIL_STRING_PATTERN "|[0-9]+) (0  # deleted\\r?$)?",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GHashTable *deleted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *handle = g_match_info_fetch(match, 1);
        if (g_match_info_get_match_count(match) > 2)
            g_hash_table_add(deleted, g_strdup(pail_text_token_value(handle)));
        else
            g_hash_table_remove(deleted, pail_text_token_value(handle));
    }
    return deleted;
}
