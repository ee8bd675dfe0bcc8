#include "layouts.h"

static void visit_text(PailCodec *codec, const void *value)
{
    pail_codec_text(codec, value);
}
const PailLayout pail_text_layout = {sizeof(char *), visit_text, false};

static void visit_diagnostic(PailCodec *codec, const void *value)
{
    const PailDiagnostic *diagnostic = value;
    if (diagnostic->file)
        pail_codec_text(codec, &diagnostic->file);
    pail_codec_text(codec, &diagnostic->message);
}
const PailLayout pail_diagnostic_layout = {sizeof(PailDiagnostic), visit_diagnostic, false};

static void visit_parameter(PailCodec *codec, const void *value)
{
    const PailParameter *parameter = value;
    pail_codec_text(codec, &parameter->name);
    if (parameter->floats)
        pail_codec_plain_array(codec, &parameter->floats, parameter->count);
    if (parameter->strings)
        pail_codec_array(codec, &parameter->strings, parameter->count, &pail_text_layout);
}
static const PailLayout parameter_layout = {sizeof(PailParameter), visit_parameter, false};

/* ---- Frames */

static void visit_display(PailCodec *codec, const void *value)
{
    const PailDisplay *display = value;
    pail_codec_text(codec, &display->name);
    pail_codec_text(codec, &display->type);
    pail_codec_plain_array(codec, &display->channels, display->channel_count);
    pail_codec_array(codec, &display->parameters, display->parameter_count, &parameter_layout);
    if (display->file)
        pail_codec_text(codec, &display->file);
}
static const PailLayout display_layout = {sizeof(PailDisplay), visit_display, false};

static void visit_frame(PailCodec *codec, const void *value)
{
    const PailFrameInfo *frame = value;
    pail_codec_array(codec, &frame->channel_names, frame->channel_count, &pail_text_layout);
    pail_codec_array(codec, &frame->displays, frame->display_count, &display_layout);
    /* The viewer's exports use only Pail's own drivers. */
    pail_codec_array(codec, &frame->driver_folders, 0, &pail_text_layout);
    pail_codec_flag(codec, &frame->depth_only);
}
const PailLayout pail_frame_layout = {sizeof(PailFrameInfo), visit_frame, false};

static void visit_counter(PailCodec *codec, const void *value)
{
    const PailCounter *counter = value;
    pail_codec_text(codec, &counter->name);
}
static const PailLayout counter_layout = {sizeof(PailCounter), visit_counter, false};

static void visit_level(PailCodec *codec, const void *value)
{
    const PailOcclusionLevel *level = value;
    pail_codec_plain_array(codec, &level->depths, (gint64)level->columns * level->rows);
}
static const PailLayout level_layout = {sizeof(PailOcclusionLevel), visit_level, false};

const PailLayout pail_strip_layout = {.size = sizeof(PailStrip)};

static void visit_record(PailCodec *codec, const void *value)
{
    const PailBucketRecord *record = value;
    pail_codec_array(codec, &record->counters, record->counter_count, &counter_layout);
    pail_codec_flag(codec, &record->rough);
    pail_codec_plain_array(codec, &record->strips_taken, record->strips_taken_count);
    pail_codec_array(codec, &record->occlusion_levels, record->occlusion_level_count, &level_layout);
    pail_codec_plain_array(codec, &record->culled, record->culled_count);
}
const PailLayout pail_record_layout = {sizeof(PailBucketRecord), visit_record, false};

static void visit_frame_cost(PailCodec *codec, const void *value)
{
    const PailFrameCost *cost = value;
    pail_codec_text(codec, &cost->name);
    if (cost->shader)
        pail_codec_text(codec, &cost->shader);
    pail_codec_array(codec, &cost->counters, cost->counter_count, &counter_layout);
    pail_codec_array(codec, &cost->settings, cost->setting_count, &counter_layout);
    pail_codec_plain_array(codec, &cost->tags, cost->tag_count);
    pail_codec_plain_array(codec, &cost->patches, cost->patch_count);
}
static const PailLayout frame_cost_layout = {sizeof(PailFrameCost), visit_frame_cost, false};

static void visit_frame_end(PailCodec *codec, const void *value)
{
    const PailFrameEnd *end = value;
    const PailFrameSummary *summary = &end->summary;
    pail_codec_flag(codec, &summary->cancelled);
    pail_codec_array(codec, &summary->counters, summary->counter_count, &counter_layout);
    pail_codec_plain_array(codec, &summary->costs, summary->costs != NULL);
    if (!summary->costs)
        return;
    pail_codec_array(codec, &summary->costs->items, summary->costs->count, &frame_cost_layout);
    if (summary->costs->tags)
        pail_codec_plain_array(codec, &summary->costs->tags, end->pixel_count);
}
const PailLayout pail_frame_end_layout = {sizeof(PailFrameEnd), visit_frame_end, false};

/* ---- Inspection. Thousands of hits name the same few objects. */

static void visit_hit(PailCodec *codec, const void *value)
{
    const PailHitDetail *hit = value;
    pail_codec_name(codec, &hit->object);
    pail_codec_name(codec, &hit->shader);
}
static const PailLayout hit_layout = {sizeof(PailHitDetail), visit_hit, false};

static void visit_sample(PailCodec *codec, const void *value)
{
    const PailSampleDetail *sample = value;
    pail_codec_array(codec, &sample->hits, sample->hit_count, &hit_layout);
}
static const PailLayout sample_layout = {sizeof(PailSampleDetail), visit_sample, false};

static void visit_cost(PailCodec *codec, const void *value)
{
    const PailCost *cost = value;
    pail_codec_name(codec, &cost->object);
    pail_codec_name(codec, &cost->shader);
}
static const PailLayout cost_layout = {sizeof(PailCost), visit_cost, false};

static void visit_inspection(PailCodec *codec, const void *value)
{
    const PailInspection *inspection = value;
    pail_codec_array(codec, &inspection->samples, inspection->sample_count, &sample_layout);
    pail_codec_plain_array(codec, &inspection->micropolygons, inspection->micropolygon_count);
    pail_codec_array(codec, &inspection->costs, inspection->cost_count, &cost_layout);
}
const PailLayout pail_inspection_layout = {sizeof(PailInspection), visit_inspection, false};

static void visit_vertex(PailCodec *codec, const void *value)
{
    const PailVertexDetail *vertex = value;
    const char *const *names[] = {&vertex->object, &vertex->shader, &vertex->light_met,
                                  &vertex->light_sampled};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (*names[i])
            pail_codec_name(codec, names[i]);
}
static const PailLayout vertex_layout = {sizeof(PailVertexDetail), visit_vertex, false};

static void visit_path(PailCodec *codec, const void *value)
{
    const PailPathDetail *path = value;
    pail_codec_array(codec, &path->vertices, path->vertex_count, &vertex_layout);
}
static const PailLayout path_layout = {sizeof(PailPathDetail), visit_path, false};

static void visit_surface(PailCodec *codec, const void *value)
{
    const PailSurfaceDetail *surface = value;
    pail_codec_name(codec, &surface->object);
    pail_codec_name(codec, &surface->shader);
}
static const PailLayout surface_layout = {sizeof(PailSurfaceDetail), visit_surface, false};

static void visit_pixel(PailCodec *codec, const void *value)
{
    const PailPixelDetail *pixel = value;
    pail_codec_array(codec, &pixel->surfaces, pixel->surface_count, &surface_layout);
    pail_codec_array(codec, &pixel->paths, pixel->path_count, &path_layout);
}
const PailLayout pail_pixel_layout = {sizeof(PailPixelDetail), visit_pixel, false};

/* ---- Lights and objects */

static void visit_light(PailCodec *codec, const void *value)
{
    const PailLightInfo *light = value;
    pail_codec_text(codec, &light->handle);
    pail_codec_text(codec, &light->name);
    pail_codec_text(codec, &light->shader);
    pail_codec_array(codec, &light->parameters, light->parameter_count, &parameter_layout);
}
const PailLayout pail_light_layout = {sizeof(PailLightInfo), visit_light, false};

static void visit_shader(PailCodec *codec, const void *value)
{
    const PailShaderInfo *shader = value;
    pail_codec_text(codec, &shader->name);
    pail_codec_array(codec, &shader->defaults, shader->default_count, &parameter_layout);
}

static void visit_object(PailCodec *codec, const void *value)
{
    static const PailLayout shader = {sizeof(PailShaderInfo), visit_shader, .is_shared = true};
    static const PailLayout arguments = {sizeof(PailParameter), visit_parameter, .is_shared = true};
    static const PailLayout handles = {sizeof(char *), visit_text, .is_shared = true};
    const PailObjectInfo *object = value;
    pail_codec_text(codec, &object->name);
    if (object->assembly)
        pail_codec_name(codec, &object->assembly);
    pail_codec_array(codec, &object->surface, object->surface != NULL, &shader);
    pail_codec_array(codec, &object->arguments, object->argument_count, &arguments);
    pail_codec_array(codec, &object->unlinked_lights, object->unlinked_light_count, &handles);
    pail_codec_array(codec, &object->medium, object->medium != NULL, &shader);
    pail_codec_array(codec, &object->medium_arguments, object->medium_argument_count, &arguments);
}
const PailLayout pail_object_layout = {sizeof(PailObjectInfo), visit_object, false};
