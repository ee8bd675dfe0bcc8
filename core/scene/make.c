/* The requests that make textures. The sink does the work. */
#include "scene/interpreter.h"

static bool accept_filter(PailInterpreter *in, const PailCall *call, const float widths[2],
                          PailMakeRequest *request)
{
    request->filter = call->strings[call->string_count - 1];
    request->filter_width[0] = widths[0];
    request->filter_width[1] = widths[1];
    return (widths[0] <= PAIL_MAX_FILTER_WIDTH && widths[1] <= PAIL_MAX_FILTER_WIDTH) ||
           pail_request_error(in, "past the limit of %d pixels for a filter's width", PAIL_MAX_FILTER_WIDTH);
}

/* A name may follow a declaration, as in "string colorspace". */
static void take_parameters(PailInterpreter *in, const PailCall *call, PailMakeRequest *request)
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
            pail_request_warning_once(in, "\"%s\" has no effect in Pail", token);
    }
}

/* The call's strings start with the sources and the target. */
static void make(PailInterpreter *in, const PailCall *call, int source_count, PailMakeRequest request)
{
    const PailSceneSink *sink = &in->reader->sink;
    const PailSearchPaths *paths = in->settings.options.search_paths;
    if (in->procedural) {
        pail_request_warning_once(in, "it has no effect in a procedural");
        return;
    }
    if (in->rereading)
        return;
    in->product_count++;
    take_parameters(in, call, &request);
    pail_files_settle_outputs(in->reader->files);
    g_autofree char *target = pail_request_output(in, call->strings[source_count]);
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < source_count; i++) {
        char *path = pail_search_paths_find_for(paths, PAIL_SEARCH_TEXTURE, call->strings[i], in->where.file);
        if (!path) {
            pail_request_error(in, "cannot find the picture \"%s\"", call->strings[i]);
            return;
        }
        g_ptr_array_add(sources, path);
        request.sources[i] = path;
    }
    request.target = target;
    request.where = in->where;
    sink->make(sink->user, &request);
    pail_files_settle_outputs(in->reader->files);
}

static void make_texture(PailInterpreter *in, const PailCall *call)
{
    PailMakeRequest request = {.kind = PAIL_MAKE_TEXTURE, .wrap = {call->strings[2], call->strings[3]}};
    if (accept_filter(in, call, call->numbers, &request))
        make(in, call, 1, request);
}

static void make_latlong(PailInterpreter *in, const PailCall *call)
{
    PailMakeRequest request = {.kind = PAIL_MAKE_LATLONG, .wrap = {"periodic", "clamp"}};
    if (accept_filter(in, call, call->numbers, &request))
        make(in, call, 1, request);
}

static void make_cube(PailInterpreter *in, const PailCall *call)
{
    PailMakeRequest request = {
        .kind = PAIL_MAKE_CUBE, .wrap = {"clamp", "clamp"}, .field_of_view = call->numbers[0]};
    if (accept_filter(in, call, call->numbers + 1, &request))
        make(in, call, 6, request);
}

static void make_shadow(PailInterpreter *in, const PailCall *call)
{
    make(in, call, 1,
         (PailMakeRequest){
             .kind = PAIL_MAKE_SHADOW, .wrap = {"clamp", "clamp"}, .filter = "box", .filter_width = {1, 1}});
}

const PailRule pail_make_rules[] = {
    {"MakeTexture", "sssss2p", make_texture, 0},
    {"MakeLatLongEnvironment", "sss2p", make_latlong, 0},
    {"MakeCubeFaceEnvironment", "sssssss1s2p", make_cube, 0},
    {"MakeShadow", "ssp", make_shadow, 0},
    {0},
};
