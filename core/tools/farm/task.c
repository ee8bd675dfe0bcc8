/* A tile is the renderer's floats, with every channel. Quantising and dither come only when the whole picture
 * goes to its display drivers, so its files have the bytes of a single render. */
#include "tools/farm/task.h"

#include <glib/gstdio.h>
#include <string.h>

#include "tools/farm/outputs.h"
#include "tools/farm/walk.h"

static size_t row_bytes(const PailFrameInfo *frame, PailRect rect)
{
    return sizeof(float) * frame->channel_count * (rect.x1 - rect.x0);
}

/* ---- Displays */

static bool write_displays(void *user, const PailFrameInfo *frame, const float *pixels, GError **error)
{
    const PailFarmWalk *walk = user;
    const PailCommandLine *options = &walk->plan->options;
    g_autoptr(GArray) outputs =
        pail_farm_outputs(options, frame->displays, frame->display_count, frame->channel_names);
    /* Some sources show only in a render, as the tiles' receipts tell. */
    GHashTableIter files;
    g_hash_table_iter_init(&files, walk->receipt);
    for (void *path; g_hash_table_iter_next(&files, &path, NULL);)
        pail_guard_note_read(walk->guard, path);
    if (!pail_farm_check_outputs(outputs, walk->guard, error))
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
        if (!pail_host_export(walk->host, &alone, pixels, &routing, error))
            return false;
        pail_receipt_add(walk->receipt, display.name);
    }
    return true;
}

/* ---- Tiles */

static bool write_tile(void *user, const PailFrameInfo *frame, const float *pixels, GError **error)
{
    const PailFarmWalk *walk = user;
    g_autofree char *path = pail_farm_work_file(walk->plan, walk->picture, walk->part, "tile");
    size_t size = row_bytes(frame, walk->part) * (walk->part.y1 - walk->part.y0);
    if (!g_file_set_contents(path, (const char *)pixels, (gssize)size, error))
        return false;
    pail_receipt_add(walk->receipt, path);
    return true;
}

static bool read_tile(const PailFarmWalk *walk, const PailFrameInfo *frame, PailRect rect, float *pixels,
                      GError **error)
{
    g_autofree char *path = pail_farm_work_file(walk->plan, walk->picture, rect, "tile");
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
    g_hash_table_remove(walk->receipt, path);
    return true;
}

static bool join_tiles(void *user, const PailFrameInfo *frame, G_GNUC_UNUSED const float *none,
                       GError **error)
{
    const PailFarmWalk *walk = user;
    g_autofree float *pixels = g_malloc_n(frame->crop.y1 - frame->crop.y0, row_bytes(frame, frame->crop));
    for (int i = 0; i < pail_farm_tile_count(walk->plan, walk->picture); i++)
        if (!read_tile(walk, frame, pail_farm_tile_rect(walk->plan, walk->picture, i), pixels, error))
            return false;
    return write_displays(user, frame, pixels, error);
}

/* ---- Tasks */

static bool walk_and_sign(PailFarmWalk *walk, GError **error)
{
    g_autofree char *path = pail_receipt_path(walk->plan, walk->picture, walk->part);
    g_autoptr(PailGuard) guard = pail_farm_guard_new(&walk->plan->options);
    walk->guard = guard;
    walk->user = walk;
    return pail_farm_walk(walk, error) && pail_receipt_save(walk->receipt, path, error);
}

bool pail_farm_render(PailHost *host, const PailFarmPlan *plan, PailFarmTask task, GError **error)
{
    const PailFarmPicture *picture = plan->pictures->pdata[task.picture];
    g_autoptr(PailReceipt) receipt = pail_receipt_new();
    PailFarmWalk walk = {
        host,    plan,
        picture, pail_farm_tile_rect(plan, picture, task.tile),
        receipt, .arrive = pail_farm_tile_count(plan, picture) > 1 ? write_tile : write_displays};
    return pail_receipt_covers(plan, picture, walk.part) || walk_and_sign(&walk, error);
}

bool pail_farm_stitch(PailHost *host, const PailFarmPlan *plan, const PailFarmPicture *picture,
                      GError **error)
{
    if (pail_receipt_covers(plan, picture, picture->crop))
        return true;
    g_autoptr(PailReceipt) receipt = pail_receipt_new();
    int count = pail_farm_tile_count(plan, picture), missing = 0;
    for (int i = 0; i < count; i++) {
        g_autofree char *path = pail_receipt_path(plan, picture, pail_farm_tile_rect(plan, picture, i));
        missing += !pail_receipt_holds(path, receipt);
    }
    if (missing > 0) {
        g_set_error(error, PAIL_FARM_ERROR, 0, "frame %d of %s lacks %d of its %d tiles", picture->number,
                    picture->scene, missing, count);
        return false;
    }
    PailFarmWalk walk = {
        host, plan, picture, picture->crop, receipt, .purpose = PAIL_WALK_LOOK, .arrive = join_tiles};
    if (!walk_and_sign(&walk, error))
        return false;
    for (int i = 0; i < count; i++) {
        PailRect rect = pail_farm_tile_rect(plan, picture, i);
        g_autofree char *tile = pail_farm_work_file(plan, picture, rect, "tile");
        g_autofree char *tile_receipt = pail_receipt_path(plan, picture, rect);
        g_unlink(tile_receipt);
        g_unlink(tile);
    }
    return true;
}
