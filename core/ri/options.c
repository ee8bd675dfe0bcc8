/* The options that are neither the camera's nor the displays'. */
#include "base/strings.h"
#include "ri/parameters.h"

#include <string.h>

PailSettings pail_settings_default(PailFiles *files)
{
    return (PailSettings){.options = pail_options_default(pail_search_paths_empty(files)),
                          .camera = pail_camera_settings_default(),
                          .relative_detail = 1,
                          .trace_bias = -1,
                          .color_samples = 3};
}

/* ---- Sampling and exposure */

static void pixel_samples(PailSettings *settings, const PailCall *call)
{
    float x = pail_max(roundf(call->numbers[0]), 1), y = pail_max(roundf(call->numbers[1]), 1);
    if (x > PAIL_MAX_PIXEL_SAMPLES || y > PAIL_MAX_PIXEL_SAMPLES) {
        pail_call_refuse(call, "past the limit of %d samples along each side of a pixel",
                         PAIL_MAX_PIXEL_SAMPLES);
        return;
    }
    settings->options.x_samples = (int)x;
    settings->options.y_samples = (int)y;
}

static void pixel_filter(PailSettings *settings, const PailCall *call)
{
    const char *name = call->strings[0];
    if (g_str_has_prefix(name, "separable-"))
        name += strlen("separable-");
    int filter = pail_word_index(pail_filter_names, name);
    float width = call->numbers[0], height = call->numbers[1];
    if (width > PAIL_MAX_FILTER_WIDTH || height > PAIL_MAX_FILTER_WIDTH) {
        pail_call_refuse(call, "past the limit of %d pixels for a filter's width", PAIL_MAX_FILTER_WIDTH);
    } else if (width <= 0 || height <= 0) {
        pail_call_error(call, "the widths must be positive");
    } else {
        if (filter < 0)
            pail_call_warning_once(call, "there is no filter \"%s\"; the Gaussian stands in", name);
        settings->options.filter = filter < 0 ? PAIL_FILTER_GAUSSIAN : filter;
        settings->options.filter_width = width;
        settings->options.filter_height = height;
    }
}

static void exposure(PailSettings *settings, const PailCall *call)
{
    if (call->numbers[1] <= 0) {
        pail_call_error(call, "gamma must be positive");
        return;
    }
    settings->options.gain = call->numbers[0];
    settings->options.gamma = call->numbers[1];
}

static void set_jitter(PailSettings *settings, PailSetterArgument argument)
{
    settings->options.jitter = pail_value_is_on(argument.value);
}

static void set_depth_filter(PailSettings *settings, PailSetterArgument argument)
{
    static const char *const filters[] = {"min", "max", "average", "midpoint", NULL};
    int filter = pail_call_choice(argument.call, filters, argument.value->strings[0]);
    if (filter >= 0)
        settings->options.depth_filter = filter;
}

static void hider(PailSettings *settings, const PailCall *call)
{
    static const char *const own_names[] = {"raytrace", "hidden", "stochastic", NULL};
    static const PailSetter setters[] = {
        {"jitter", "ns", .option = set_jitter}, {"depthfilter", "s", .option = set_depth_filter}, {0}};
    int kind = pail_word_index(own_names, call->strings[0]);
    settings->options.hider = kind == 0 ? PAIL_HIDER_RAYTRACE : PAIL_HIDER_REYES;
    if (kind < 0)
        pail_call_warning_once(call, "there is no hider \"%s\"; \"hidden\" stands in", call->strings[0]);
    pail_call_set_options(call, pail_call_values(call, NULL), setters, settings);
}

/* ---- Light transport */

/* False, with an error, unless the value is a whole number in the range. */
static bool read_count(PailSetterArgument argument, int least, int most, int *count)
{
    float number = argument.value->floats[0];
    if (!(number >= (float)least && number <= (float)most && number == floorf(number)))
        return pail_call_refuse(argument.call,
                                "\"%s\" must be a whole number from %d to the limit of %d, not %g",
                                argument.value->name, least, most, number);
    *count = (int)number;
    return true;
}

static void set_path_samples(PailSettings *settings, PailSetterArgument argument)
{
    read_count(argument, 1, PAIL_MAX_PATH_SAMPLES, &settings->options.integrator.samples);
}

static void set_bounces(PailSettings *settings, PailSetterArgument argument)
{
    read_count(argument, 0, PAIL_MAX_BOUNCES, &settings->options.integrator.bounces);
}

static void set_diffuse_bounces(PailSettings *settings, PailSetterArgument argument)
{
    read_count(argument, 0, PAIL_MAX_BOUNCES, &settings->options.integrator.diffuse_bounces);
}

static void set_glossy_bounces(PailSettings *settings, PailSetterArgument argument)
{
    read_count(argument, 0, PAIL_MAX_BOUNCES, &settings->options.integrator.glossy_bounces);
}

static void set_volume_bounces(PailSettings *settings, PailSetterArgument argument)
{
    read_count(argument, 0, PAIL_MAX_BOUNCES, &settings->options.integrator.volume_bounces);
}

static void set_transmission_bounces(PailSettings *settings, PailSetterArgument argument)
{
    read_count(argument, 0, PAIL_MAX_BOUNCES, &settings->options.integrator.transmission_bounces);
}

static bool read_amount(PailSetterArgument argument, float *amount)
{
    if (!(argument.value->floats[0] >= 0))
        return pail_call_refuse(argument.call, "\"%s\" must be 0 or more, not %g", argument.value->name,
                                argument.value->floats[0]);
    *amount = argument.value->floats[0];
    return true;
}

static void set_glossy_blur(PailSettings *settings, PailSetterArgument argument)
{
    read_amount(argument, &settings->options.integrator.blur_glossy);
}

static void set_seed(PailSettings *settings, PailSetterArgument argument)
{
    settings->options.integrator.seed =
        (uint32_t)(int64_t)pail_clamp(argument.value->floats[0], -0x1p32f, 0x1p32f);
}

static void set_direct_clamp(PailSettings *settings, PailSetterArgument argument)
{
    read_amount(argument, &settings->options.integrator.clamp_direct);
}

static void set_indirect_clamp(PailSettings *settings, PailSetterArgument argument)
{
    read_amount(argument, &settings->options.integrator.clamp_indirect);
}

static void set_noise_threshold(PailSettings *settings, PailSetterArgument argument)
{
    read_amount(argument, &settings->options.integrator.noise_threshold);
}

static void set_min_samples(PailSettings *settings, PailSetterArgument argument)
{
    read_count(argument, 0, PAIL_MAX_PATH_SAMPLES, &settings->options.integrator.min_samples);
}

static void set_unbiased(PailSettings *settings, PailSetterArgument argument)
{
    settings->options.integrator.unbiased = pail_value_is_on(argument.value);
}

/* Its name comes second, where it is given. Parameters come in pairs, so it is the odd argument out. */
static void integrator(PailSettings *settings, const PailCall *call)
{
    static const char *const kinds[] = {"direct", "path", NULL};
    static const PailSetter setters[] = {{"samples", "n", .option = set_path_samples},
                                         {"bounces", "n", .option = set_bounces},
                                         {"diffusebounces", "n", .option = set_diffuse_bounces},
                                         {"glossybounces", "n", .option = set_glossy_bounces},
                                         {"transmissionbounces", "n", .option = set_transmission_bounces},
                                         {"volumebounces", "n", .option = set_volume_bounces},
                                         {"blurglossy", "n", .option = set_glossy_blur},
                                         {"seed", "n", .option = set_seed},
                                         {"clampdirect", "n", .option = set_direct_clamp},
                                         {"clampindirect", "n", .option = set_indirect_clamp},
                                         {"noisethreshold", "n", .option = set_noise_threshold},
                                         {"minsamples", "n", .option = set_min_samples},
                                         {"unbiased", "ns", .option = set_unbiased},
                                         {0}};
    PailCall bound = *call;
    if (!pail_call_bind(&bound, call->request->argument_count % 2 == 0 ? "shp" : "sp"))
        return;
    int kind = pail_word_index(kinds, bound.strings[0]);
    if (kind < 0)
        pail_call_warning_once(call, "there is no integrator \"%s\"; \"path\" stands in", bound.strings[0]);
    settings->options.integrator.bounces_diffuse = kind != 0;
    settings->options.integrator.samples_chosen = true;
    pail_call_set_options(call, pail_call_values(&bound, NULL), setters, settings);
}

/* ---- Colour and detail */

static void color_samples(PailSettings *settings, const PailCall *call)
{
    int count = call->arrays[0]->count;
    if (count == 0 || count % 3 != 0 || count > 3 * PAIL_MAX_COLOR_SAMPLES ||
        call->arrays[1]->count != count) {
        pail_call_error(call, "expected two matrices of 3 by n numbers, with n up to %d",
                        PAIL_MAX_COLOR_SAMPLES);
        return;
    }
    settings->color_samples = count / 3;
    settings->samples_to_rgb = pail_keep_numbers(call, call->arrays[0]);
}

static void relative_detail(PailSettings *settings, const PailCall *call)
{
    settings->relative_detail = pail_max(call->numbers[0], 0);
}

/* ---- The Option request */

static void set_search_path(PailSettings *settings, PailSetterArgument argument)
{
    static const char *const kinds[] = {"shader",  "texture",  "archive", "procedural",
                                        "display", "resource", NULL};
    int kind = pail_word_index(kinds, strchr(argument.value->name, ':') + 1);
    PailOptions *options = &settings->options;
    const char *list = argument.value->strings[0];
    if (kind != PAIL_SEARCH_DISPLAY || argument.call->reader->job->allow_programs)
        options->search_paths = pail_search_paths_with(options->search_paths, kind, list);
    else
        pail_call_warning_once(argument.call, "\"%s\" has no effect without --allow-programs",
                               argument.value->name);
}

static void set_bucket_size(PailSettings *settings, PailSetterArgument argument)
{
    settings->options.bucket_size = (int)pail_clamp(argument.value->floats[0], 4, 256);
}

static void set_texture_memory(PailSettings *settings, PailSetterArgument argument)
{
    settings->options.texture_memory = (size_t)pail_clamp(argument.value->floats[0], 0, 1e9f) << 10;
}

static void set_depth_opacity(PailSettings *settings, PailSetterArgument argument)
{
    for (int i = 0; i < 3; i++)
        settings->options.depth_opacity[i] =
            argument.value->floats[pail_value_width(argument.value) >= 3 ? i : 0];
}

static void set_shadow_bias(PailSettings *settings, PailSetterArgument argument)
{
    settings->options.shadow_bias = argument.value->floats[0];
}

/* Old scenes give a range for the bias, of which Pail takes the middle. */
static void set_bias_range(PailSettings *settings, G_GNUC_UNUSED PailSetterArgument argument)
{
    static const char *const ends[] = {"shadow:bias0", "shadow:bias1"};
    float sum = 0, count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        const PailValue *end = pail_values_find(settings->options.others, pail_intern_static(ends[i]));
        if (end && end->floats) {
            sum += end->floats[0];
            count++;
        }
    }
    settings->options.shadow_bias = sum / pail_max(count, 1);
}

static void set_ray_sampler(PailSettings *settings, PailSetterArgument argument)
{
    static const char *const samplers[] = {"analytic", "rejection", NULL};
    settings->options.samples_by_rejection =
        pail_call_choice(argument.call, samplers, argument.value->strings[0]) == 1;
}

static void set_ray_depth(PailSettings *settings, PailSetterArgument argument)
{
    if (argument.value->floats[0] > PAIL_MAX_RAY_DEPTH)
        pail_call_warning_once(argument.call, "rays go no deeper than the limit of %d", PAIL_MAX_RAY_DEPTH);
    settings->options.max_ray_depth = (int)pail_clamp(argument.value->floats[0], 0, PAIL_MAX_RAY_DEPTH);
}

static void set_least_trace_bias(PailSettings *settings, PailSetterArgument argument)
{
    settings->trace_bias = argument.value->floats[0];
}

static void set_denoise(PailSettings *settings, PailSetterArgument argument)
{
    settings->options.denoise = pail_value_is_on(argument.value);
}

static void set_denoiser(PailSettings *settings, PailSetterArgument argument)
{
    static const char *const denoisers[] = {"oidn", "guided", NULL};
    int denoiser = pail_call_choice(argument.call, denoisers, argument.value->strings[0]);
    if (denoiser >= 0)
        settings->options.denoiser = denoiser;
}

static const PailSetter option_setters[] = {
    {"searchpath:shader", "s", .option = set_search_path},
    {"searchpath:texture", "s", .option = set_search_path},
    {"searchpath:archive", "s", .option = set_search_path},
    {"searchpath:procedural", "s", .option = set_search_path},
    {"searchpath:display", "s", .option = set_search_path},
    {"searchpath:resource", "s", .option = set_search_path},
    {"limits:bucketsize", "n", .option = set_bucket_size},
    {"limits:texturememory", "n", .option = set_texture_memory},
    {"limits:zthreshold", "n", .option = set_depth_opacity},
    {"shadow:bias", "n", .option = set_shadow_bias},
    {"shadow:bias0", "n", .option = set_bias_range},
    {"shadow:bias1", "n", .option = set_bias_range},
    {"trace:maxdepth", "n", .option = set_ray_depth},
    {"trace:sampler", "s", .option = set_ray_sampler},
    {"render:max_raylevel", "n", .option = set_ray_depth},
    {"render:minshadowbias", "n", .option = set_least_trace_bias},
    {"render:denoise", "ns", .option = set_denoise},
    {"render:denoiser", "s", .option = set_denoiser},
    {"hider:jitter", "ns", .option = set_jitter},
    {"hider:depthfilter", "s", .option = set_depth_filter},
    {0},
};

static void option(PailSettings *settings, const PailCall *call)
{
    PailValues values = pail_call_values(call, call->strings[0]);
    settings->options.others = pail_call_merge(call, settings->options.others, values);
    pail_call_set_options(call, values, option_setters, settings);
}

static void error_handler(const PailCall *call)
{
    static const char *const handlers[] = {"print", "abort", "ignore", NULL};
    int handler = pail_call_choice(call, handlers, call->strings[0]);
    call->reporter->stop_at_error = handler == 1;
    if (handler == 2)
        pail_call_warning_once(call, "\"ignore\" has no effect: errors are always told");
}

static void version(G_GNUC_UNUSED const PailCall *call)
{
    /* Every version of RIB reads alike. */
}

const PailRule pail_option_rules[] = {
    {"PixelSamples", "2", PAIL_RULE_OPTION, .option = pixel_samples},
    {"PixelFilter", "s2", PAIL_RULE_OPTION, .option = pixel_filter},
    {"Exposure", "2", PAIL_RULE_OPTION, .option = exposure},
    {"Hider", "sp", PAIL_RULE_OPTION, .option = hider},
    {"Integrator", "*", PAIL_RULE_OPTION, .option = integrator},
    {"ColorSamples", "NN", PAIL_RULE_OPTION, .option = color_samples},
    {"RelativeDetail", "1", 0, .option = relative_detail},
    {"Option", "sp", 0, .option = option},
    {"ErrorHandler", "s", 0, .act = error_handler},
    {"version", "*", PAIL_RULE_MOVES, .act = version},
    {0},
};
