/* Reads EditBegin blocks. An interpreter of their own carries out the declarations, attributes and
 * transformations in them; the requests that name what to change are handled here. */
#include "scene/parameters.h"
#include "scene/revision.h"

#include <string.h>

typedef struct {
    PailInterpreter in;
    PailEditListener listener;
    void *user;
    PailWorld *world;  /* with all edits so far */
    PailFrame *before; /* without the open block */
    bool open;
    int kind; /* of the open block; -1 if that is unknown */
    PailLocation where;
    GArray *changed;        /* indices of lights */
    GArray *undecided;      /* lights declared before any Attribute "light" "shadows" */
    const PailWorld *shown; /* while revising, when only the last viewpoint is worth reading the scene for */
    bool has_camera;
    PailMatrix camera;
} Editor;

static void advance(Editor *editor, PailWorld *revision)
{
    pail_store_unref(editor->world->store);
    editor->world = editor->in.world = revision;
}

/* ---- Lights */

static int find_light(const Editor *editor, const char *handle)
{
    const PailFrame *frame = &editor->world->frame;
    int index = 0;
    while (index < frame->light_count && strcmp(frame->lights[index].handle, handle) != 0)
        index++;
    return index;
}

static void note_change(Editor *editor, int index)
{
    for (guint i = 0; i < editor->changed->len; i++)
        if (g_array_index(editor->changed, int, i) == index)
            return;
    g_array_append_val(editor->changed, index);
}

static bool block_sets_shadows(const PailInterpreter *in)
{
    return pail_values_find(in->state.attributes.others, g_intern_static_string("light:shadows")) != NULL;
}

/* Gives `light` the name and the shadows that the block has set, and puts it at `index`. */
static void set_light(Editor *editor, int index, PailLight light, const PailMatrix *placement)
{
    PailInterpreter *in = &editor->in;
    if (*in->state.attributes.name)
        light.name = g_intern_string(in->state.attributes.name);
    if (block_sets_shadows(in))
        light.traced_shadows = in->state.light_shadows;
    else
        g_array_append_val(editor->undecided, index);
    pail_revision_set_light(editor->world, index, &light, placement);
    note_change(editor, index);
}

static void replace_light(Editor *editor, const PailCall *call)
{
    PailInterpreter *in = &editor->in;
    const PailShaderInstance *instance = pail_shader_instance_new(in, call, PAIL_SHADER_LIGHT);
    const char *handle = g_intern_string(call->strings[1]);
    int index = find_light(editor, handle);
    if (!instance ||
        (index == PAIL_MAX_LIGHTS && !pail_request_error(in, "past the limit of %d lights", index)))
        return;
    PailLight light = {handle, call->handle_is_number, handle, .everywhere = true};
    if (index < editor->world->frame.light_count)
        light = editor->world->frame.lights[index];
    else
        advance(editor, pail_revision_new(editor->world, 1));
    if (light.removed)
        light.removed = light.muted = false;
    light.instance = *instance;
    set_light(editor, index, light, &instance->shader_to_camera);
}

/* -1, with a warning, if there is none: a file of edits outlives changes to its scene. */
static int require_light(Editor *editor, const char *handle)
{
    int index = find_light(editor, handle);
    if (index < editor->world->frame.light_count && !editor->world->frame.lights[index].removed)
        return index;
    pail_request_warning(&editor->in, "it has no effect: there is no light %s", handle);
    return -1;
}

/* Changes only what the request gives, so that the rest goes on following the scene. */
static void edit_light(Editor *editor, const PailCall *call)
{
    PailInterpreter *in = &editor->in;
    int index = require_light(editor, call->strings[0]);
    if (index < 0)
        return;
    PailLight light = editor->world->frame.lights[index];
    PailValues given = pail_shader_arguments(in, call, &light.instance);
    light.instance.arguments = pail_values_merge(in, light.instance.arguments, given);
    light.instance.where = in->where;
    PailMatrix placement = pail_current_to_camera(in), identity = PAIL_MATRIX_IDENTITY;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): only a transformation changes the bits. */
    if (memcmp(&placement, &identity, sizeof placement) == 0)
        placement = pail_frame_light_placement(&editor->world->frame, index);
    set_light(editor, index, light, &placement);
}

static void mute_light(Editor *editor, const PailCall *call)
{
    int index = require_light(editor, call->strings[0]);
    if (index < 0)
        return;
    PailLight *light = (PailLight *)&editor->world->frame.lights[index];
    if (light->muted != (call->numbers[0] == 0))
        note_change(editor, index);
    light->muted = call->numbers[0] == 0;
}

static void remove_light(Editor *editor, const PailCall *call)
{
    int index = require_light(editor, call->strings[0]);
    if (index < 0)
        return;
    PailLight *light = (PailLight *)&editor->world->frame.lights[index];
    light->removed = light->muted = true;
    note_change(editor, index);
}

/* ---- Surfaces and the camera */

static void edit_surface(Editor *editor, const PailCall *call)
{
    PailInterpreter *in = &editor->in;
    const char *object = g_intern_string(in->state.attributes.name);
    if (!*object) {
        pail_request_error(in, "an Attribute \"identifier\" \"name\" must first say whose surface it is");
        return;
    }
    const PailShaderInstance *instance = pail_shader_instance_new(in, call, PAIL_SHADER_SURFACE);
    if (instance && !pail_revision_restyle(editor->world, &(PailRestyling){object, *instance}))
        pail_request_warning(in, "it has no effect: no object is named \"%s\"", object);
}

static bool read_from_camera(Editor *editor)
{
    PailWorld *revision = pail_revision_from(editor->world, &editor->camera, editor->shown);
    if (revision)
        advance(editor, revision);
    else if (!pail_reader_is_cancelled(editor->in.reader))
        pail_request_error(&editor->in, "the camera cannot move, as the scene's files have changed");
    return revision != NULL;
}

static bool move_camera(Editor *editor)
{
    PailInterpreter *in = &editor->in;
    const char *const *files = in->reader->job->files;
    PailMatrix world_to_camera = pail_current_to_camera(in), inverse;
    if (g_strv_contains(files, "-"))
        return pail_request_error(in, "the camera can move only in a scene that comes from files");
    if (!pail_matrix_invert(&world_to_camera, &inverse))
        return pail_request_error(in, "the camera's transformation flattens the world");
    editor->camera = world_to_camera;
    editor->has_camera = true;
    return editor->shown || read_from_camera(editor);
}

/* ---- Blocks */

static void edit_end(Editor *editor, G_GNUC_UNUSED const PailCall *call)
{
    PailInterpreter *in = &editor->in;
    if (!editor->open) {
        pail_request_error(in, "there is no EditBegin to end");
        return;
    }
    editor->open = false;
    for (guint i = 0; i < editor->undecided->len && block_sets_shadows(in); i++)
        ((PailLight *)editor->world->frame.lights)[g_array_index(editor->undecided, int, i)].traced_shadows =
            in->state.light_shadows;
    bool applied = editor->kind == PAIL_EDIT_CAMERA ? move_camera(editor) : editor->kind >= 0;
    pail_block_pop(in, PAIL_BLOCK_INSTANCE);
    if (applied && editor->listener)
        editor->listener(editor->user,
                         &(PailEdit){editor->kind, &editor->world->frame, (const int *)editor->changed->data,
                                     (int)editor->changed->len, editor->where});
}

static void edit_begin(Editor *editor, const PailCall *call)
{
    static const char *const kinds[] = {"light", "surface", "camera", NULL};
    PailInterpreter *in = &editor->in;
    if (editor->open) {
        pail_request_error(in, "the EditBegin at line %d has no EditEnd", editor->where.line);
        edit_end(editor, call);
    }
    editor->open = pail_block_push(in, PAIL_BLOCK_INSTANCE);
    editor->kind = pail_request_choice(in, kinds, call->strings[0]);
    editor->where = in->where;
    g_array_set_size(editor->changed, 0);
    g_array_set_size(editor->undecided, 0);
    g_clear_pointer(&editor->before, pail_frame_unref);
    editor->before = pail_frame_ref(&editor->world->frame);
    advance(editor, pail_revision_new(editor->world, 0));
}

enum { ANY_BLOCK = -2 };

static const struct {
    const char *name, *signature;
    void (*run)(Editor *editor, const PailCall *call);
    int block;
} edit_rules[] = {
    {"EditBegin", "sp", edit_begin, ANY_BLOCK},
    {"EditEnd", "", edit_end, ANY_BLOCK},
    {"LightSource", "shp", replace_light, PAIL_EDIT_LIGHTS},
    {"EditLight", "hp", edit_light, PAIL_EDIT_LIGHTS},
    {"Illuminate", "h1", mute_light, PAIL_EDIT_LIGHTS},
    {"RemoveLight", "h", remove_light, PAIL_EDIT_LIGHTS},
    {"Surface", "sp", edit_surface, PAIL_EDIT_SURFACES},
};

static void edit_request(Editor *editor, const PailRequest *request)
{
    static const char *const anywhere[] = {"version", "Declare", NULL};
    static const char *const in_blocks[] = {
        "Attribute", "AttributeBegin",  "AttributeEnd", "TransformBegin", "TransformEnd", "Identity",
        "Transform", "ConcatTransform", "Translate",    "Rotate",         "Scale",        NULL};
    PailInterpreter *in = &editor->in;
    in->request = request->name;
    in->where = request->where;
    for (size_t i = 0; i < G_N_ELEMENTS(edit_rules); i++) {
        bool fits = edit_rules[i].block == ANY_BLOCK || (editor->open && edit_rules[i].block == editor->kind);
        if (fits && strcmp(request->name, edit_rules[i].name) == 0) {
            PailCall call = {.request = request};
            if (pail_call_bind(in, edit_rules[i].signature, &call))
                edit_rules[i].run(editor, &call);
            return;
        }
    }
    if (g_strv_contains(anywhere, request->name) ||
        (editor->open && g_strv_contains(in_blocks, request->name)))
        pail_interpret(in, request);
    else if (!editor->open || editor->kind >= 0)
        pail_request_error(in, editor->open ? "it cannot stand in this kind of edit"
                                            : "it must stand in an EditBegin block");
}

/* Leaves a reference to the result in `editor->world`. */
static void read_edits(Editor *editor, PailFrame *frame, const char *name, const char *text)
{
    editor->world = (PailWorld *)pail_frame_ref(frame);
    editor->changed = g_array_new(FALSE, FALSE, sizeof(int));
    editor->undecided = g_array_new(FALSE, FALSE, sizeof(int));
    PailInterpreter *in = &editor->in;
    PailStore *store = pail_store_new(NULL);
    pail_interpreter_init(in, editor->world->reader, store);
    in->world = editor->world;
    in->settings = editor->world->settings;
    in->ignores_cancel = true;

    PailRibParser *parser = pail_interpreter_parser(in, (PailRibSource){-1, text, strlen(text)}, name, false);
    for (const PailRequest *request; !in->stopped && (request = pail_rib_parser_next(parser));)
        edit_request(editor, request);
    in->request = NULL;
    if (editor->open && !in->stopped)
        pail_request_error(in, "the input ended before EditEnd, so the last edit is not applied");
    if (editor->open)
        advance(editor, (PailWorld *)pail_frame_ref(editor->before));
    if (editor->shown && editor->has_camera)
        read_from_camera(editor);

    pail_rib_parser_free(parser);
    pail_interpreter_clear(in);
    pail_store_unref(store);
    g_clear_pointer(&editor->before, pail_frame_unref);
    g_array_unref(editor->changed);
    g_array_unref(editor->undecided);
}

void pail_frame_edit(PailFrame *frame, const char *name, const char *text, PailEditListener listener,
                     void *user)
{
    Editor editor = {.listener = listener, .user = user};
    read_edits(&editor, frame, name, text);
    pail_store_unref(editor.world->store);
}

PailFrame *pail_frame_revise(PailFrame *original, const PailFrame *shown, const char *name, const char *text)
{
    Editor editor = {.shown = (const PailWorld *)shown};
    read_edits(&editor, original, name, text);
    advance(&editor, pail_revision_sharing(editor.world, editor.shown));
    return &editor.world->frame;
}
