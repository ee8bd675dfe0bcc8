/* The requests that make textures. The sink does the work. */
#include "ri/call.h"

#include <string.h>

static bool accept_filter(const PailCall *call, const float widths[2], PailMakeRequest *request)
{
    request->filter = call->strings[call->string_count - 1];
    request->filter_width[0] = widths[0];
    request->filter_width[1] = widths[1];
    return (widths[0] <= PAIL_MAX_FILTER_WIDTH && widths[1] <= PAIL_MAX_FILTER_WIDTH) ||
           pail_call_error(call, "past the limit of %d pixels for a filter's width", PAIL_MAX_FILTER_WIDTH);
}

/* A name may follow a declaration, as in "string colorspace". */
static void take_parameters(const PailCall *call, PailMakeRequest *request)
{
    for (int i = 0; i < call->parameter_count; i++) {
        const char *token = call->parameters[2 * i].strings[0], *space = strrchr(token, ' ');
        const char *name = space ? space + 1 : token;
        const PailArgument *value = &call->parameters[2 * i + 1];
        bool is_word = value->is_text && value->count == 1;
        if (is_word && g_str_equal(name, "colorspace"))
            request->color_space = value->strings[0];
        else if (is_word && g_str_equal(name, "alpha"))
            request->alpha = value->strings[0];
        else
            pail_call_warning_once(call, "\"%s\" has no effect in Pail", token);
    }
}

/* The request has its sources and its target as the scene names them. */
static void make_named(const PailCall *call, PailMakeRequest request)
{
    const PailSceneSink *sink = &call->reader->sink;
    const PailSearchPaths *paths = call->settings->options.search_paths;
    call->reader->product_count++;
    take_parameters(call, &request);
    pail_files_settle_outputs(call->reader->files);
    g_autofree char *target = pail_call_output(call, request.target);
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < request.source_count; i++) {
        const char *name = request.sources[i];
        char *path = pail_search_paths_find_for(paths, PAIL_SEARCH_TEXTURE, name, call->reporter->where.file);
        if (!path) {
            pail_call_error(call, "cannot find the %s \"%s\"",
                            request.kind == PAIL_MAKE_POINT_CLOUD ? "point cloud" : "picture", name);
            return;
        }
        g_ptr_array_add(sources, path);
    }
    request.sources = (const char *const *)sources->pdata;
    request.target = target;
    request.where = call->reporter->where;
    sink->make(sink->user, &request);
    pail_files_settle_outputs(call->reader->files);
}

/* The call's strings start with the sources and the target. */
static void make(const PailCall *call, int source_count, PailMakeRequest request)
{
    request.sources = call->strings;
    request.source_count = source_count;
    request.target = call->strings[source_count];
    make_named(call, request);
}

static void make_texture(const PailCall *call)
{
    PailMakeRequest request = {.kind = PAIL_MAKE_TEXTURE, .wrap = {call->strings[2], call->strings[3]}};
    if (accept_filter(call, call->numbers, &request))
        make(call, 1, request);
}

static void make_latlong(const PailCall *call)
{
    PailMakeRequest request = {.kind = PAIL_MAKE_LATLONG, .wrap = {"periodic", "clamp"}};
    if (accept_filter(call, call->numbers, &request))
        make(call, 1, request);
}

static void make_cube(const PailCall *call)
{
    PailMakeRequest request = {
        .kind = PAIL_MAKE_CUBE, .wrap = {"clamp", "clamp"}, .field_of_view = call->numbers[0]};
    if (accept_filter(call, call->numbers + 1, &request))
        make(call, 6, request);
}

static void make_shadow(const PailCall *call)
{
    make(call, 1,
         (PailMakeRequest){
             .kind = PAIL_MAKE_SHADOW, .wrap = {"clamp", "clamp"}, .filter = "box", .filter_width = {1, 1}});
}

/* A point cloud serves as a brick map. */
static void make_brick_map(const PailCall *call)
{
    const PailArgument *sources = call->arrays[0];
    if (sources->count == 0)
        pail_call_error(call, "it names no point cloud");
    else
        make_named(call, (PailMakeRequest){.kind = PAIL_MAKE_POINT_CLOUD,
                                           .sources = sources->strings,
                                           .source_count = sources->count,
                                           .target = call->strings[0]});
}

const PailRule pail_make_rules[] = {
    {"MakeTexture", "sssss2p", PAIL_RULE_OUTERMOST, .act = make_texture},
    {"MakeLatLongEnvironment", "sss2p", PAIL_RULE_OUTERMOST, .act = make_latlong},
    {"MakeCubeFaceEnvironment", "sssssss1s2p", PAIL_RULE_OUTERMOST, .act = make_cube},
    {"MakeShadow", "ssp", PAIL_RULE_OUTERMOST, .act = make_shadow},
    {"MakeBrickMap", "Ssp", PAIL_RULE_OUTERMOST, .act = make_brick_map},
    {"MakeTexture3D", "Ssp", PAIL_RULE_OUTERMOST, .act = make_brick_map},
    {0},
};
