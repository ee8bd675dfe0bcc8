/* The one list of a job's settings that change its pixels, for whatever keeps work from one run to the next.
 */
#pragma once

#include <glib.h>
#include <pail/renderer.h>

#include "host/file_stamps.h"

/* The scene, the frames, the resolution and the crop are the caller's to add. */
static inline void pail_job_append_settings(const PailJob *job, GString *text)
{
    g_string_append_printf(text, "%s\n%s\n%d %d %d %" G_GINT64_FORMAT " %a %d %d %d\n", PAIL_VERSION,
                           job->accelerator ? job->accelerator : "", job->integrator, job->samples,
                           job->has_bounces ? job->bounces : -1, job->has_seed ? (gint64)job->seed : -1,
                           job->has_noise_threshold ? job->noise_threshold : -1, job->unbiased, job->denoise,
                           job->allow_programs);
}

/* The settings that come from the environment. A renderer reports the variables of its search paths. */
static inline void pail_job_stamp_environment(PailFileStamps *stamps)
{
    pail_file_stamps_add_variable(stamps, "PAIL_BLENDER");
    pail_file_stamps_add_variable(stamps, "OCIO");
    if (g_getenv("OCIO"))
        pail_file_stamps_add(stamps, g_getenv("OCIO"));
}
