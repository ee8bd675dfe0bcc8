#include "remote/protocol.h"

static void visit_bool(PailCodec *codec, const void *value)
{
    pail_codec_flag(codec, value);
}
const PailLayout pail_bool_layout = {sizeof(bool), visit_bool, false};

static void visit_job(PailCodec *codec, const void *value)
{
    const PailJob *job = value;
    const char *const *texts[] = {&job->directory, &job->output_folder, &job->accelerator};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i])
            pail_codec_text(codec, texts[i]);
}
static const PailLayout job_layout = {sizeof(PailJob), visit_job, false};

static void visit_call(PailCodec *codec, const void *value)
{
    const PailRemoteCall *call = value;
    pail_codec_text(codec, &call->name);
    pail_codec_text(codec, &call->text);
    pail_codec_array(codec, &call->job, call->job != NULL, &job_layout);
    pail_codec_plain_array(codec, &call->rays, call->ray_count);
}
const PailLayout pail_remote_call_layout = {sizeof(PailRemoteCall), visit_call, false};

static void visit_object_pointer(PailCodec *codec, const void *value)
{
    pail_codec_array(codec, value, 1, &pail_object_layout);
}
static const PailLayout object_pointer_layout = {sizeof(PailObjectInfo *), visit_object_pointer, false};

static void visit_reply(PailCodec *codec, const void *value)
{
    const PailRemoteReply *reply = value;
    pail_codec_text(codec, &reply->fault);
    pail_codec_text(codec, &reply->renderer.name);
    pail_codec_array(codec, &reply->lights, reply->light_count, &pail_light_layout);
    pail_codec_plain_array(codec, &reply->shot, reply->shot != NULL);
    pail_codec_array(codec, &reply->objects, reply->object_count, &object_pointer_layout);
    pail_codec_array(codec, &reply->inspection, reply->inspection != NULL, &pail_inspection_layout);
    pail_codec_array(codec, &reply->pixel, reply->pixel != NULL, &pail_pixel_layout);
}
const PailLayout pail_remote_reply_layout = {sizeof(PailRemoteReply), visit_reply, false};

static void visit_hit(PailCodec *codec, const void *value)
{
    const PailRemoteHit *hit = value;
    pail_object_layout.visit(codec, &hit->object);
}
const PailLayout pail_remote_hit_layout = {sizeof(PailRemoteHit), visit_hit, false};
