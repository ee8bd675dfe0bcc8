#include "ri/displays.h"

#include "base/strings.h"
#include "color/view_name.h"
#include "ri/parameters.h"
#include "scene/channels.h"
#include "scene/search.h"

#include <string.h>

/* ---- Requests */

static const PailOutputRequest *prepend(const PailCall *call, const PailOutputRequest *list,
                                        PailOutputRequest request)
{
    request.earlier = list;
    request.where = call->reporter->where;
    return pail_store_keep(call->store, request);
}

static int list_length(const PailOutputRequest *list)
{
    int length = 0;
    for (; list; list = list->earlier)
        length++;
    return length;
}

static const PailOutputRequest *list_find(const PailOutputRequest *list, const char *name)
{
    while (list && strcmp(list->name, name) != 0)
        list = list->earlier;
    return list;
}

static bool is_view_number(const char *name)
{
    return g_str_equal(name, "viewexposure") || g_str_equal(name, "viewgamma");
}

static void check_view_parameter(const PailCall *call, const PailValue *value)
{
    static const char *const names[] = {"view", "viewdisplay", "viewlook", NULL};
    bool is_text = value->type == PAIL_TYPE_STRING;
    if (is_text ? is_view_number(value->name) : g_strv_contains(names, value->name))
        pail_call_error(call, "\"%s\" takes a %s", value->name, is_text ? "number" : "string");
}

static void display(PailSettings *settings, const PailCall *call)
{
    static const char *const unused[] = {"filter", "filterwidth", "exposure", NULL};
    bool adds = call->strings[0][0] == '+';
    if (adds && list_length(settings->displays) == PAIL_MAX_DISPLAYS) {
        pail_call_refuse(call, "past the limit of %d displays", PAIL_MAX_DISPLAYS);
        return;
    }
    PailArena *arena = call->store->arena;
    PailOutputRequest request = {.name = pail_arena_strdup(arena, call->strings[0] + adds),
                                 .type = pail_arena_strdup(arena, call->strings[1]),
                                 .mode = pail_arena_strdup(arena, call->strings[2]),
                                 .parameters = pail_call_values(call, NULL)};
    for (int i = 0; i < request.parameters.count; i++) {
        check_view_parameter(call, &request.parameters.items[i]);
        if (g_strv_contains(unused, request.parameters.items[i].name))
            pail_call_warning_once(call,
                                   "\"%s\" has no effect: displays share the frame's filter and exposure",
                                   request.parameters.items[i].name);
    }
    settings->displays = prepend(call, adds ? settings->displays : NULL, request);
}

static void display_channel(PailSettings *settings, const PailCall *call)
{
    PailListEntry entry;
    if (!pail_declaration_find(call, call->strings[0], &entry))
        return;
    PailOutputRequest request = {.name = entry.declaration.name,
                                 .mode = pail_arena_strdup(call->store->arena, call->strings[0]),
                                 .parameters = pail_call_values(call, NULL)};
    for (int i = 0; i < request.parameters.count; i++) {
        const char *name = request.parameters.items[i].name;
        if (strcmp(name, "quantize") != 0 && strcmp(name, "dither") != 0)
            pail_call_warning_once(call, "\"%s\" has no effect in Pail", name);
    }
    settings->channels = prepend(call, settings->channels, request);
}

static void quantize(PailSettings *settings, const PailCall *call)
{
    static const char *const color_names[] = {"rgba", "rgb", "rgbz", "rgbaz", NULL};
    const float *given = call->numbers;
    if (given[0] != 0 && given[2] < given[1]) {
        pail_call_error(call, "the maximum is below the minimum");
        return;
    }
    bool is_color = pail_word_index(color_names, call->strings[0]) >= 0;
    PailOutputRequest request = {.name = is_color ? "rgba"
                                                  : pail_arena_strdup(call->store->arena, call->strings[0]),
                                 .quantize = {0, given[0], given[1], given[2], given[3]}};
    settings->quantizers = prepend(call, settings->quantizers, request);
}

const PailRule pail_display_rules[] = {
    {"Display", "sssp", PAIL_RULE_OPTION, .option = display},
    {"DisplayChannel", "sp", PAIL_RULE_OPTION, .option = display_channel},
    {"Quantize", "s4", PAIL_RULE_OPTION, .option = quantize},
    {0},
};

/* ---- Channels */

enum { CHANNEL_Z = 4, FIRST_OUTPUT_CHANNEL };

/* These follow all the outputs, so their places are known only at the end. */
enum { CHANNEL_SAMPLE_COUNT = -4, CHANNEL_NOISY };

/* While it is being filled, z has its place whether or not a display asks for it. */
typedef struct {
    const PailCall *call;
    const char *scene_name;
    PailOutput outputs[PAIL_MAX_CHANNELS];
    int output_count;
    const char *names[PAIL_MAX_CHANNELS];
    int channel_count;
    bool has_depth;
} Layout;

/* One display's part of it. */
typedef struct {
    int channels[PAIL_MAX_CHANNELS];
    int count;
    const char *quantizer; /* the name to look for among the Quantize requests */
    const PailOutputRequest *channel_request;
} Selection;

static bool select_channel(Layout *layout, Selection *selection, int channel)
{
    if (selection->count == PAIL_MAX_CHANNELS)
        return pail_call_refuse(layout->call, "past the limit of %d channels", PAIL_MAX_CHANNELS);
    selection->channels[selection->count++] = channel;
    layout->has_depth = layout->has_depth || channel == CHANNEL_Z;
    return true;
}

/* The output's first channel, or -1 after an error. */
static int place_output(Layout *layout, PailOutput output)
{
    int first = FIRST_OUTPUT_CHANNEL, width = pail_type_width(output.type);
    for (int i = 0; i < layout->output_count; i++) {
        const PailOutput *known = &layout->outputs[i];
        if (known->name == output.name && known->source != output.source) {
            pail_call_error(layout->call, "\"%s\" names both a shader's variable and a built-in output",
                            output.name);
            return -1;
        }
        if (known->name == output.name && pail_type_width(known->type) == width)
            return first;
        first += pail_type_width(known->type);
    }
    if (first + width > PAIL_MAX_CHANNELS) {
        pail_call_refuse(layout->call, "past the limit of %d channels", PAIL_MAX_CHANNELS);
        return -1;
    }
    layout->outputs[layout->output_count++] = output;
    for (int i = 0; i < width; i++) {
        const char *letters = output.type == PAIL_TYPE_COLOR || width == 4 ? "rgba" : "xyz";
        g_autofree char *name = g_strdup_printf("%s.%c", output.name, letters[i]);
        layout->names[layout->channel_count++] = width == 1 ? output.name : pail_intern(name);
    }
    return first;
}

static bool select_output(Layout *layout, Selection *selection, PailOutput output)
{
    int first = place_output(layout, output);
    bool fits = first >= 0;
    for (int i = 0; fits && i < pail_type_width(output.type); i++)
        fits = select_channel(layout, selection, first + i);
    return fits;
}

/* Outputs that the renderer expects side by side: all of them, or none. */
static bool place_row(Layout *layout, const PailOutput *row, int count)
{
    int output_count = layout->output_count, channel_count = layout->channel_count;
    for (int i = 0; i < count; i++) {
        if (place_output(layout, row[i]) < 0) {
            layout->output_count = output_count;
            layout->channel_count = channel_count;
            return false;
        }
    }
    return true;
}

static bool select_cryptomatte(Layout *layout, Selection *selection, const char *layer,
                               PailOutputSource source)
{
    PailOutput row[PAIL_CRYPTO_LAYERS];
    for (int i = 0; i < PAIL_CRYPTO_LAYERS; i++) {
        g_autofree char *name = g_strdup_printf("%s%02d", layer, i);
        row[i] = (PailOutput){pail_intern(name), PAIL_TYPE_HPOINT, .source = source};
    }
    bool fits = place_row(layout, row, PAIL_CRYPTO_LAYERS);
    for (int i = 0; fits && i < PAIL_CRYPTO_LAYERS; i++)
        fits = select_output(layout, selection, row[i]);
    return fits;
}

/* It is a ratio of two filtered sums, of which displays see only the first. */
static bool select_shadow_catcher(Layout *layout, Selection *selection, const char *name)
{
    PailOutput output = {name, PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_SHADOW_CATCHER};
    PailOutput divisor = output;
    divisor.name = pail_intern_static("shadowcatcher divisor");
    return place_row(layout, (PailOutput[]){output, divisor}, 2) && select_output(layout, selection, output);
}

static bool select_three(Layout *layout, Selection *selection, int first)
{
    return select_channel(layout, selection, first) && select_channel(layout, selection, first + 1) &&
           select_channel(layout, selection, first + 2);
}

/* A built-in output is named without a type, so a shader's variable of the same name is still to be had. */
static bool select_built_in(Layout *layout, Selection *selection, const char *name)
{
    static const char group_prefix[] = "light_";
    static const PailOutput built_ins[] = {
        {"albedo", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_ALBEDO},
        {"normal", PAIL_TYPE_NORMAL, .source = PAIL_OUTPUT_NORMAL},
        {"position", PAIL_TYPE_POINT, .source = PAIL_OUTPUT_POSITION},
        {"directdiffuse", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_DIRECT_DIFFUSE},
        {"indirectdiffuse", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_INDIRECT_DIFFUSE},
        {"directglossy", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_DIRECT_GLOSSY},
        {"indirectglossy", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_INDIRECT_GLOSSY},
        {"directtransmission", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_DIRECT_TRANSMISSION},
        {"indirecttransmission", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_INDIRECT_TRANSMISSION},
        {"directvolume", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_DIRECT_VOLUME},
        {"indirectvolume", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_INDIRECT_VOLUME},
        {"emission", PAIL_TYPE_COLOR, .source = PAIL_OUTPUT_EMISSION},
    };
    if (selection->count == 0)
        selection->quantizer = name;
    for (size_t i = 0; i < G_N_ELEMENTS(built_ins); i++) {
        if (g_str_equal(built_ins[i].name, name))
            return select_output(layout, selection,
                                 (PailOutput){name, built_ins[i].type, .source = built_ins[i].source});
    }
    if (g_str_equal(name, "noisy"))
        return select_three(layout, selection, CHANNEL_NOISY);
    if (g_str_equal(name, "samplecount"))
        return select_channel(layout, selection, CHANNEL_SAMPLE_COUNT);
    if (g_str_equal(name, "cryptoobject"))
        return select_cryptomatte(layout, selection, "CryptoObject", PAIL_OUTPUT_CRYPTO_OBJECT);
    if (g_str_equal(name, "cryptomaterial"))
        return select_cryptomatte(layout, selection, "CryptoMaterial", PAIL_OUTPUT_CRYPTO_MATERIAL);
    if (g_str_equal(name, "cryptoasset"))
        return select_cryptomatte(layout, selection, "CryptoAsset", PAIL_OUTPUT_CRYPTO_ASSET);
    if (g_str_equal(name, "shadowcatcher"))
        return select_shadow_catcher(layout, selection, name);
    if (!g_str_has_prefix(name, group_prefix) || g_str_equal(name, group_prefix))
        return pail_call_error(
            layout->call, "\"%s\" is no built-in output, and a variable needs a type, as in \"color %s\"",
            name, name);
    const char *group = name + strlen(group_prefix);
    return select_output(layout, selection,
                         (PailOutput){name, PAIL_TYPE_COLOR, PAIL_OUTPUT_LIGHT_GROUP,
                                      pail_intern(g_str_equal(group, "default") ? "" : group)});
}

static bool select_variable(Layout *layout, Selection *selection, const char *token)
{
    const PailCall *call = layout->call;
    const PailOutputRequest *channel = list_find(call->settings->channels, token);
    PailListEntry entry;
    if (!pail_declaration_find(call, channel ? channel->mode : token, &entry))
        return false;
    const PailValue *variable = &entry.declaration;
    if (selection->count == 0)
        selection->channel_request = channel;
    if (!entry.declared)
        return select_built_in(layout, selection, variable->name);
    int width = pail_type_width(variable->type);
    if ((width != 1 && width != 3) || variable->type == PAIL_TYPE_STRING || variable->array_length > 1)
        return pail_call_error(call, "\"%s\" cannot be shown: it is not one or three numbers", token);

    bool is_color = strcmp(variable->name, "Ci") == 0;
    if (selection->count == 0)
        selection->quantizer = is_color ? "rgba" : variable->name;
    PailType type = variable->type == PAIL_TYPE_INTEGER ? PAIL_TYPE_FLOAT : variable->type;
    if (!is_color)
        return select_output(layout, selection, (PailOutput){.name = variable->name, .type = type});
    return width == 3 ? select_three(layout, selection, 0) : select_channel(layout, selection, 0);
}

static bool select_mode(Layout *layout, Selection *selection, const char *mode)
{
    static const char letters[] = "rgbaz";
    static const char *const standard[] = {"rgb", "rgba", "rgbz", "rgbaz", "a", "az",
                                           "z",   "r",    "g",    "b",     NULL};
    g_auto(GStrv) tokens = g_strsplit(mode, ",", PAIL_MAX_CHANNELS + 1);
    for (char **token = tokens; *token; token++) {
        int index = pail_word_index(standard, g_strstrip(*token));
        if (index < 0 && !select_variable(layout, selection, *token))
            return false;
        if (index >= 0 && selection->count == 0)
            selection->quantizer = standard[index][0] == 'z' ? "z" : "rgba";
        for (const char *letter = index < 0 ? "" : standard[index]; *letter; letter++)
            if (!select_channel(layout, selection, (int)(strchr(letters, *letter) - letters)))
                return false;
    }
    return selection->count > 0 || pail_call_error(layout->call, "the mode names no channel");
}

/* ---- Displays */

static void override_quantize(const PailCall *call, PailValues parameters, PailQuantize *quantize)
{
    const PailValue *range = pail_values_find(parameters, pail_intern_static("quantize"));
    const PailValue *dither = pail_values_find(parameters, pail_intern_static("dither"));
    if (range && range->floats && pail_value_width(range) >= 4) {
        const float *given = range->floats;
        *quantize = (PailQuantize){given[0], given[1], given[2], given[3],
                                   pail_value_width(range) > 4 ? given[4] : quantize->dither};
    } else if (range) {
        pail_call_error(call, "\"quantize\" takes four numbers: zero, one, minimum and maximum");
    }
    if (dither && dither->floats)
        quantize->dither = dither->floats[0];
}

static PailQuantize resolve_quantize(const PailCall *call, const PailOutputRequest *request,
                                     const Selection *selection)
{
    const PailOutputRequest *quantizer = list_find(call->settings->quantizers, selection->quantizer);
    PailQuantize result = {0};
    if (quantizer)
        result = quantizer->quantize;
    else if (strcmp(selection->quantizer, "rgba") == 0)
        result = (PailQuantize){0, 255, 0, 255, 0.5f};
    if (selection->channel_request)
        override_quantize(call, selection->channel_request->parameters, &result);
    override_quantize(call, request->parameters, &result);
    return result;
}

/* A baked view transform is found like a texture. */
static const char *const *find_view_table(const PailCall *call, const char *name)
{
    g_autofree char *path = pail_search_paths_find_for(call->settings->options.search_paths,
                                                       PAIL_SEARCH_TEXTURE, name, call->reporter->where.file);
    g_autofree char *whole = path ? g_canonicalize_filename(path, NULL) : NULL;
    const char *found = whole ? pail_arena_strdup(call->store->arena, whole) : name;
    return pail_arena_copy(call->store->arena, (const void *)&found, sizeof found);
}

static const PailParameter *driver_parameters(const PailCall *call, PailValues values)
{
    PailParameter *parameters = pail_arena_array(call->store->arena, PailParameter, values.count);
    for (int i = 0; i < values.count; i++) {
        const PailValue *value = &values.items[i];
        parameters[i] =
            (PailParameter){value->name, value->type, pail_value_width(value), value->floats, value->strings};
        if (g_str_equal(value->name, "view") && value->strings && pail_view_is_table(value->strings[0]))
            parameters[i] = (PailParameter){value->name, value->type, 1,
                                            .strings = find_view_table(call, value->strings[0])};
    }
    return parameters;
}

static bool resolve_display(Layout *layout, const PailOutputRequest *request, PailDisplay *result)
{
    const PailCall *call = layout->call;
    PailArena *arena = call->store->arena;
    Selection selection = {.quantizer = "rgba"};
    call->reporter->where = request->where;
    if (!select_mode(layout, &selection, request->mode))
        return false;
    g_autofree char *stand_in = g_strconcat(layout->scene_name, ".tif", NULL);
    g_autofree char *path = pail_call_output(call, *request->name ? request->name : stand_in);
    *result = (PailDisplay){
        .name = pail_arena_strdup(arena, path),
        .type = request->type,
        .channels = pail_arena_copy(arena, selection.channels, sizeof(int) * selection.count),
        .channel_count = selection.count,
        .quantize = resolve_quantize(call, request, &selection),
        .parameters = driver_parameters(call, request->parameters),
        .parameter_count = request->parameters.count,
        .file = request->where.file,
        .line = request->where.line,
    };
    return true;
}

/* Earliest first. Returns the number of displays so far. */
static int resolve_list(Layout *layout, const PailOutputRequest *list, PailDisplay *displays)
{
    if (!list)
        return 0;
    int count = resolve_list(layout, list->earlier, displays);
    return count + resolve_display(layout, list, &displays[count]);
}

static void drop_depth_channel(Layout *layout, PailDisplay *displays, int count)
{
    for (int i = 0; i < count; i++) {
        int *channels = pail_arena_array(layout->call->store->arena, int, displays[i].channel_count);
        for (int j = 0; j < displays[i].channel_count; j++)
            channels[j] = displays[i].channels[j] - (displays[i].channels[j] > CHANNEL_Z);
        displays[i].channels = channels;
    }
    layout->channel_count--;
    for (int i = CHANNEL_Z; i < layout->channel_count; i++)
        layout->names[i] = layout->names[i + 1];
}

static void place_last_channels(PailOptions *options, PailDisplay *displays, int count, PailArena *arena)
{
    for (int i = 0; i < count; i++) {
        int *channels = pail_arena_copy(arena, displays[i].channels, sizeof(int) * displays[i].channel_count);
        for (int j = 0; j < displays[i].channel_count; j++) {
            if (channels[j] == CHANNEL_SAMPLE_COUNT)
                channels[j] = pail_channels_add_sample_count(options, arena);
            else if (channels[j] < 0)
                channels[j] += pail_channels_add_noisy(options, arena) - CHANNEL_NOISY;
        }
        displays[i].channels = channels;
    }
}

void pail_displays_resolve(PailOptions *options, const PailCall *call, const char *scene_name)
{
    PailArena *arena = call->store->arena;
    Layout layout = {call, scene_name, .names = {"r", "g", "b", "a", "z"},
                     .channel_count = FIRST_OUTPUT_CHANNEL, .has_depth = call->reader->job->interactive};
    const char *request = call->reporter->request;
    PailOutputRequest fallback = {
        .name = "", .type = "framebuffer", .mode = "rgba", .where = call->reporter->where};
    PailDisplay *displays = pail_arena_array(arena, PailDisplay, list_length(call->settings->displays) + 1);
    call->reporter->request = "Display";
    pail_files_settle_outputs(call->reader->files);
    int count = resolve_list(&layout, call->settings->displays, displays);
    if (count == 0)
        count = resolve_list(&layout, &fallback, displays);
    call->reporter->request = request;
    call->reporter->where = fallback.where;

    options->depth_only = true;
    for (int i = 0; i < count; i++)
        options->depth_only =
            options->depth_only && displays[i].channel_count == 1 && displays[i].channels[0] == CHANNEL_Z;
    if (!layout.has_depth)
        drop_depth_channel(&layout, displays, count);
    options->has_depth = layout.has_depth;
    options->outputs = pail_arena_copy(arena, layout.outputs, sizeof(PailOutput) * layout.output_count);
    options->output_count = layout.output_count;
    options->channel_names = pail_arena_copy(arena, layout.names, sizeof(char *) * layout.channel_count);
    options->channel_count = layout.channel_count;
    place_last_channels(options, displays, count, arena);
    options->displays = displays;
    options->display_count = count;
}
