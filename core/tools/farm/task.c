/* A tile is the renderer's floats, with every channel. Quantising and dither come only when the whole picture
 * goes to its display drivers, so its files have the bytes of a single render. */
#include "tools/farm/task.h"

#include <glib/gstdio.h>
#include <string.h>

#include "host/job_settings.h"
#include "tools/farm/outputs.h"
#include "tools/farm/picture_job.h"
#include "tools/farm/receipt.h"

static size_t row_bytes(const PailFrameInfo *frame, PailRect rect)
{
    return sizeof(float) * frame->channel_count * (rect.x1 - rect.x0);
}

/* ---- Displays */

static bool write_displays(void *user, const PailFrameInfo *frame, const float *pixels, GError **error)
{
    const PailPictureJob *job = user;
    const PailCommandLine *options = &job->plan->options;
    g_autoptr(GArray) outputs =
        pail_farm_outputs(options, frame->displays, frame->display_count, frame->channel_names);
    /* Some sources show only in a render, as the tiles' receipts tell. */
    GHashTableIter files;
    g_hash_table_iter_init(&files, job->files);
    for (void *path; g_hash_table_iter_next(&files, &path, NULL);)
        pail_guard_note_read(job->guard, path);
    if (!pail_farm_check_outputs(outputs, job->guard, error))
        return false;

    for (guint i = 0; i < outputs->len; i++) {
        const PailFarmOutput *output = &g_array_index(outputs, PailFarmOutput, i);
        PailRouting routing = output->is_main ? options->routing : (PailRouting){.size = sizeof routing};
        routing.view_transform = options->routing.view_transform;
        routing.overwrite = true; /* an export would judge again, knowing less */
        PailDisplay display = frame->displays[output->display];
        display.name = output->target.name;
        display.type = output->is_framebuffer ? "tiff" : display.type;
        PailFrameInfo alone = *frame;
        alone.displays = &display;
        alone.display_count = 1;
        if (!pail_host_export(job->host, &alone, pixels, &routing, error))
            return false;
        g_hash_table_remove(job->files, display.name); /* a search may have missed it */
        pail_file_stamps_add(job->files, display.name);
    }
    return true;
}

/* ---- Tiles */

static bool write_tile(void *user, const PailFrameInfo *frame, const float *pixels, GError **error)
{
    const PailPictureJob *job = user;
    g_autofree char *path = pail_farm_work_file(job->plan, job->picture, job->part, "tile");
    size_t size = row_bytes(frame, job->part) * (job->part.y1 - job->part.y0);
    if (!pail_output_file_write(path, pixels, size, error))
        return false;
    pail_file_stamps_add(job->files, path);
    return true;
}

static bool read_tile(const PailPictureJob *job, const PailFrameInfo *frame, PailRect rect, float *pixels,
                      GError **error)
{
    g_autofree char *path = pail_farm_work_file(job->plan, job->picture, rect, "tile");
    g_autofree char *bytes = NULL;
    gsize size = 0;
    size_t row = row_bytes(frame, rect);
    if (!g_file_get_contents(path, &bytes, &size, error))
        return false;
    if (size != row * (rect.y1 - rect.y0)) {
        g_set_error(error, PAIL_FARM_ERROR, 0, "the tile %s does not fit the picture", path);
        return false;
    }
    PailRect crop = frame->crop;
    for (int y = rect.y0; y < rect.y1; y++) {
        size_t first = (size_t)(y - crop.y0) * (crop.x1 - crop.x0) + (rect.x0 - crop.x0);
        memcpy(pixels + first * frame->channel_count, bytes + row * (y - rect.y0), row);
    }
    g_hash_table_remove(job->files, path);
    return true;
}

static bool join_tiles(void *user, const PailFrameInfo *frame, G_GNUC_UNUSED const float *none,
                       GError **error)
{
    const PailPictureJob *job = user;
    g_autofree float *pixels = g_malloc_n(frame->crop.y1 - frame->crop.y0, row_bytes(frame, frame->crop));
    for (int i = 0; i < pail_farm_tile_count(job->plan, job->picture); i++)
        if (!read_tile(job, frame, pail_farm_tile_rect(job->plan, job->picture, i), pixels, error))
            return false;
    return write_displays(user, frame, pixels, error);
}

/* ---- Tasks */

/* The result of a task whose input has changed stays, but its receipt does not hold. */
static bool run_with_receipt(PailPictureJob *job, GError **error)
{
    const PailReceipt receipt = {job->plan, job->picture, job->part};
    g_autoptr(PailGuard) guard = pail_farm_guard_new(&job->plan->options);
    job->guard = guard;
    job->user = job;
    pail_job_stamp_environment(job->files);
    pail_receipt_remove(receipt);
    bool fine = pail_picture_job_run(job, error) && pail_receipt_save(receipt, job->files, error);
    if (!fine)
        pail_receipt_save_failure(receipt, job->files);
    g_autoptr(GPtrArray) changed = pail_file_stamps_find_changed(job->files);
    if (changed->len == 0)
        return fine;
    g_autofree char *cause = pail_file_stamps_describe_changed(changed);
    if (fine)
        g_set_error(error, PAIL_FARM_ERROR, 0, "frame %d of %s is out of date", job->picture->number,
                    job->picture->scene);
    g_prefix_error(error, "%s under a task: ", cause);
    return false;
}

bool pail_farm_render(PailHost *host, const PailFarmPlan *plan, PailFarmTask task, GError **error)
{
    const PailFarmPicture *picture = plan->pictures->pdata[task.picture];
    const PailReceipt receipt = pail_receipt_of_tile(plan, picture, task.tile);
    g_autoptr(PailFileStamps) files = pail_file_stamps_new();
    PailPictureJob job = {
        host,    plan,
        picture, receipt.part,
        files,   .deliver = pail_farm_tile_count(plan, picture) > 1 ? write_tile : write_displays};
    return pail_receipt_holds(receipt, NULL) || run_with_receipt(&job, error);
}

static void remove_tiles(const PailFarmPlan *plan, const PailFarmPicture *picture)
{
    for (int i = 0; i < pail_farm_tile_count(plan, picture); i++) {
        const PailReceipt receipt = pail_receipt_of_tile(plan, picture, i);
        g_autofree char *tile = pail_farm_work_file(plan, picture, receipt.part, "tile");
        pail_receipt_remove(receipt);
        g_unlink(tile);
    }
}

bool pail_farm_stitch(PailHost *host, const PailFarmPlan *plan, const PailFarmPicture *picture,
                      GError **error)
{
    if (pail_receipt_holds(pail_receipt_of_picture(plan, picture), NULL))
        return true;
    g_autoptr(PailFileStamps) files = pail_file_stamps_new();
    int count = pail_farm_tile_count(plan, picture), missing = 0;
    for (int i = 0; i < count; i++)
        missing += !pail_receipt_holds(pail_receipt_of_tile(plan, picture, i), files);
    if (missing > 0) {
        g_autofree char *cause = pail_receipts_describe_changes(plan, &picture, 1);
        g_set_error(error, PAIL_FARM_ERROR, 0, "frame %d of %s lacks %d of its %d tiles%s%s", picture->number,
                    picture->scene, missing, count, cause ? ", and " : "", cause ? cause : "");
        return false;
    }
    PailPictureJob job = {
        host, plan, picture, picture->crop, files, .purpose = PAIL_PICTURE_DESCRIBE, .deliver = join_tiles};
    if (!run_with_receipt(&job, error))
        return false;
    remove_tiles(plan, picture);
    return true;
}
