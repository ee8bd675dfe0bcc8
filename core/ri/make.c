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

/* The call's strings start with the sources and the target. */
static void make(const PailCall *call, int source_count, PailMakeRequest request)
{
    const PailSceneSink *sink = &call->reader->sink;
    const PailSearchPaths *paths = call->settings->options.search_paths;
    call->reader->product_count++;
    take_parameters(call, &request);
    pail_files_settle_outputs(call->reader->files);
    g_autofree char *target = pail_call_output(call, call->strings[source_count]);
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < source_count; i++) {
        char *path = pail_search_paths_find_for(paths, PAIL_SEARCH_TEXTURE, call->strings[i],
                                                call->reporter->where.file);
        if (!path) {
            pail_call_error(call, "cannot find the picture \"%s\"", call->strings[i]);
            return;
        }
        g_ptr_array_add(sources, path);
        request.sources[i] = path;
    }
    request.target = target;
    request.where = call->reporter->where;
    sink->make(sink->user, &request);
    pail_files_settle_outputs(call->reader->files);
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

const PailRule pail_make_rules[] = {
    {"MakeTexture", "sssss2p", PAIL_RULE_OUTERMOST, .act = make_texture},
    {"MakeLatLongEnvironment", "sss2p", PAIL_RULE_OUTERMOST, .act = make_latlong},
    {"MakeCubeFaceEnvironment", "sssssss1s2p", PAIL_RULE_OUTERMOST, .act = make_cube},
    {"MakeShadow", "ssp", PAIL_RULE_OUTERMOST, .act = make_shadow},
    {0},
};
