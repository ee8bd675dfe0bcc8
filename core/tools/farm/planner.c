/* A world is a pass if it holds only depth or a later step reads it. Every other world is a picture. */
#include "tools/farm/planner.h"

#include <string.h>

#include "tools/farm/picture_job.h"
#include "tools/farm/receipt.h"
#include "tools/farm/survey.h"
#include "tools/printing.h"

typedef struct {
    PailFarmPlan *plan;
    PailHost *host;
    PailGuard *guard;
    GHashTable *owners; /* from the name of each output to the place of its world */
    GPtrArray *outputs; /* an array of PailFarmOutput for each picture */
} Planner;

static bool is_picture(const PailFarmStep *step)
{
    return step->is_world && !step->depth_only && !step->is_read;
}

static bool is_asked_for(const PailJob *job, int number)
{
    for (int i = 0; i < job->frame_range_count; i++)
        if (job->frames[2 * i] <= number && number <= job->frames[2 * i + 1])
            return true;
    return job->frame_range_count == 0;
}

/* The set of steps that the picture at `last` depends on. A map that nobody is seen to read may be named
 * inside a shader or a procedural, so it counts until it is overwritten. */
static GHashTable *find_needed(const GPtrArray *steps, int last)
{
    GHashTable *needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) written_later = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(needed, steps->pdata[last]);
    for (int i = last; i >= 0; i--) {
        PailFarmStep *step = steps->pdata[i];
        for (guint j = 0; j < step->writes->len && !is_picture(step); j++)
            if (g_hash_table_add(written_later, step->writes->pdata[j]) && !step->is_read)
                g_hash_table_add(needed, step);
        for (guint j = 0; j < step->needs->len && g_hash_table_contains(needed, step); j++)
            g_hash_table_add(needed, step->needs->pdata[j]);
    }
    return needed;
}

/* The frame numbers that a task need not read. A Make request may lie in the frame of the world before it
 * or of the one after. */
static GHashTable *find_needless_frames(const GPtrArray *steps, int last, GHashTable *needed)
{
    GHashTable *needless = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < last; i++)
        if (((PailFarmStep *)steps->pdata[i])->is_world)
            g_hash_table_add(needless, GINT_TO_POINTER(((PailFarmStep *)steps->pdata[i])->number));
    const PailFarmStep *world_before = NULL;
    bool follows_make = false;
    for (int i = 0; i <= last; i++) {
        const PailFarmStep *step = steps->pdata[i];
        bool is_needed = g_hash_table_contains(needed, step);
        if (step->is_world)
            world_before = step;
        if (world_before && (is_needed || follows_make))
            g_hash_table_remove(needless, GINT_TO_POINTER(world_before->number));
        follows_make = !step->is_world && (is_needed || follows_make);
    }
    return needless;
}

static int compare_numbers(const void *a, const void *b)
{
    return (GPOINTER_TO_INT(a) > GPOINTER_TO_INT(b)) - (GPOINTER_TO_INT(a) < GPOINTER_TO_INT(b));
}

/* The ranges that hold every number but those in the set. */
static GArray *ranges_around(GHashTable *numbers)
{
    GArray *ranges = g_array_new(false, false, sizeof(int));
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(numbers), compare_numbers);
    int first = G_MININT;
    for (const GList *item = sorted; item; item = item->next) {
        int number = GPOINTER_TO_INT(item->data);
        if (first < number)
            g_array_append_vals(ranges, ((int[]){first, number - 1}), 2);
        first = number + 1;
    }
    return g_array_append_vals(ranges, ((int[]){first, G_MAXINT}), 2);
}

static void choose_worlds(PailFarmPicture *picture, const GPtrArray *steps, int last)
{
    g_autoptr(GHashTable) needed = find_needed(steps, last);
    g_autoptr(GHashTable) needless_frames = find_needless_frames(steps, last, needed);
    g_autoptr(GStrvBuilder) needless_makes = g_strv_builder_new();
    GString *worlds = g_string_new(NULL);
    for (int i = 0; i < last; i++) {
        const PailFarmStep *step = steps->pdata[i];
        bool is_needed = g_hash_table_contains(needed, step);
        char pass = step->depth_only ? PAIL_WORLD_DEPTH_PASS : PAIL_WORLD_COLOR_PASS;
        if (!step->is_world && !is_needed && step->needs->len > 0)
            g_strv_builder_add(needless_makes, step->place);
        if (step->is_world && !g_hash_table_contains(needless_frames, GINT_TO_POINTER(step->number)))
            g_string_append_c(worlds, is_needed ? pass : PAIL_WORLD_SKIP);
        picture->ordinal += step->is_world;
    }
    g_string_append_c(worlds, PAIL_WORLD_PICTURE);
    picture->worlds = g_string_free(worlds, false);
    picture->frames = ranges_around(needless_frames);
    picture->needless_makes = g_strv_builder_end(needless_makes);
}

static bool claim_outputs(Planner *planner, GArray *outputs, int number, const char *place, GError **error)
{
    g_ptr_array_add(planner->outputs, g_array_ref(outputs));
    for (guint i = 0; i < outputs->len; i++) {
        const char *name = g_array_index(outputs, PailFarmOutput, i).target.name;
        g_autofree char *owner = g_strdup_printf("frame %d (%s)", number, place);
        const char *earlier = g_hash_table_lookup(planner->owners, name);
        if (earlier && !g_str_equal(earlier, owner)) {
            g_set_error(error, PAIL_FARM_ERROR, 0, "%s and %s both write \"%s\"; choose one with --frames",
                        earlier, owner, name);
            return false;
        }
        g_hash_table_insert(planner->owners, g_strdup(name), g_steal_pointer(&owner));
    }
    return true;
}

static PailFarmPicture *add_picture(Planner *planner, const char *scene)
{
    PailFarmPicture *picture = g_new0(PailFarmPicture, 1);
    picture->scene = g_strdup(scene);
    g_ptr_array_add(planner->plan->pictures, picture);
    return picture;
}

/* ---- Pictures that only the renderer can measure: those of models, and edited ones */

typedef struct {
    const PailCommandLine *options;
    PailFarmPicture *picture;
    GArray *outputs;
} Measuring;

static bool take_measures(void *user, const PailFrameInfo *frame, G_GNUC_UNUSED const float *pixels,
                          G_GNUC_UNUSED GError **error)
{
    Measuring *measuring = user;
    PailFarmPicture *picture = measuring->picture;
    picture->number = frame->number;
    picture->width = frame->width;
    picture->height = frame->height;
    picture->crop = frame->crop;
    measuring->outputs =
        pail_farm_outputs(measuring->options, frame->displays, frame->display_count, frame->channel_names);
    return true;
}

/* Returns the picture's outputs. */
static GArray *measure(const Planner *planner, PailFarmPicture *picture, GError **error)
{
    Measuring measuring = {&planner->plan->options, picture, NULL};
    PailPictureJob job = {planner->host,
                          planner->plan,
                          picture,
                          .files = planner->plan->inputs,
                          .guard = planner->guard,
                          .purpose = PAIL_PICTURE_MEASURE,
                          .deliver = take_measures,
                          .user = &measuring};
    if (!pail_picture_job_run(&job, error))
        g_clear_pointer(&measuring.outputs, g_array_unref);
    return measuring.outputs;
}

/* Past G_MAXINT if the job asks for no more. */
static gint64 first_frame_from(const PailJob *job, gint64 start)
{
    gint64 first = job->frame_range_count > 0 ? G_MAXINT64 : start;
    for (int i = 0; i < job->frame_range_count; i++)
        if (job->frames[2 * i + 1] >= start)
            first = MIN(first, MAX(start, job->frames[2 * i]));
    return first;
}

/* Returns the new picture's outputs. If the job asks for no frames, the model stands as it is saved. */
static GArray *add_model_frame(Planner *planner, const char *model, int frame, GError **error)
{
    PailFarmPicture *picture = add_picture(planner, model);
    picture->frames = g_array_new(false, false, sizeof(int));
    if (planner->plan->options.job.frame_range_count > 0)
        g_array_append_vals(picture->frames, ((int[]){frame, frame}), 2);
    picture->worlds = g_strnfill(1, PAIL_WORLD_PICTURE);
    picture->needless_makes = g_new0(char *, 1);
    return measure(planner, picture, error);
}

static bool have_same_name(const GArray *a, const GArray *b)
{
    return a->len > 0 && b->len > 0 &&
           g_str_equal(g_array_index(a, PailFarmOutput, 0).target.name,
                       g_array_index(b, PailFarmOutput, 0).target.name);
}

/* A model without animation gives one picture under one name, whichever frame is asked for. */
static bool add_model(Planner *planner, const char *model, GError **error)
{
    const PailJob *job = &planner->plan->options.job;
    GPtrArray *pictures = planner->plan->pictures;
    g_autoptr(GArray) previous = NULL;
    for (gint64 frame = first_frame_from(job, G_MININT); frame <= G_MAXINT;
         frame = first_frame_from(job, frame + 1)) {
        g_autoptr(GArray) outputs = add_model_frame(planner, model, (int)frame, error);
        if (outputs && previous && !planner->plan->options.routing.output &&
            have_same_name(outputs, previous)) {
            g_ptr_array_remove_index(pictures, pictures->len - 1);
            break;
        }
        const PailFarmPicture *picture = pictures->pdata[pictures->len - 1];
        if (!outputs || !claim_outputs(planner, outputs, picture->number, model, error))
            return false;
        if (job->frame_range_count == 0)
            break;
        g_clear_pointer(&previous, g_array_unref);
        previous = g_steal_pointer(&outputs);
    }
    return true;
}

/* ---- RIB */

static bool have_same_size(const PailFarmStep *a, const PailFarmStep *b)
{
    return a->width == b->width && a->height == b->height && memcmp(&a->crop, &b->crop, sizeof a->crop) == 0;
}

static bool add_rib(Planner *planner, const char *scene, GError **error)
{
    const PailCommandLine *options = &planner->plan->options;
    int error_count = 0;
    g_autoptr(GPtrArray) steps = pail_farm_survey(scene, planner->plan, planner->guard, &error_count, error);
    if (!steps)
        return false;
    /* With --frames, the errors may lie in frames that no task reads. */
    if (error_count > 0 && options->job.frame_range_count == 0) {
        g_set_error(error, PAIL_FARM_ERROR, 0, "%s has errors, so nothing was started", scene);
        return false;
    }
    /* Edits may change the size. Measuring reads the scene again, so frames of one size share the result. */
    const PailFarmStep *measured = NULL;
    PailFarmPicture size = {0};
    for (guint i = 0; i < steps->len; i++) {
        const PailFarmStep *step = steps->pdata[i];
        if (!is_picture(step) || !is_asked_for(&options->job, step->number))
            continue;
        if (!claim_outputs(planner, step->outputs, step->number, step->place, error))
            return false;
        if (step->bakes)
            pail_print_line(
                stderr,
                "%s: warning: the farm keeps no point cloud, and no later frame reads this one's; "
                "bake it with pail",
                step->place);
        PailFarmPicture *picture = add_picture(planner, scene);
        choose_worlds(picture, steps, (int)i);
        if (!options->edits_path) {
            size = (PailFarmPicture){.width = step->width, .height = step->height, .crop = step->crop};
        } else if (!measured || !have_same_size(measured, step)) {
            g_autoptr(GArray) outputs = measure(planner, picture, error);
            if (!outputs)
                return false;
            measured = step;
            size = *picture;
        }
        picture->number = step->number;
        picture->width = size.width;
        picture->height = size.height;
        picture->crop = size.crop;
    }
    return true;
}

/* ---- The plan */

static bool add_scene(Planner *planner, const char *scene, GError **error)
{
    const PailRenderer *renderer = pail_host_find_renderer(planner->host, scene, error);
    if (!renderer)
        return false;
    if (renderer == pail_host_find_renderer(planner->host, "-", NULL))
        return add_rib(planner, scene, error);
    if (g_str_equal(renderer->name, "import"))
        return add_model(planner, scene, error);
    g_set_error(error, PAIL_FARM_ERROR, 0, "%s is neither RIB nor a model", scene);
    return false;
}

static void add_missing_tasks(PailFarmPlan *plan, int index)
{
    const PailFarmPicture *picture = plan->pictures->pdata[index];
    if (pail_receipt_holds(pail_receipt_of_picture(plan, picture), NULL))
        return;
    for (PailFarmTask task = {index, 0}; task.tile < pail_farm_tile_count(plan, picture); task.tile++)
        if (!pail_receipt_holds(pail_receipt_of_tile(plan, picture, task.tile), NULL))
            g_array_append_val(plan->tasks, task);
}

bool pail_farm_plan_make(PailFarmPlan *plan, PailHost *host, GError **error)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(PailGuard) guard = pail_farm_guard_new(&plan->options);
    Planner planner = {plan, host, guard, owners, outputs};
    for (const char *const *scene = plan->options.job.files; *scene; scene++)
        if (!add_scene(&planner, *scene, error))
            return false;
    /* Only now are the sources of every scene known. */
    for (guint i = 0; i < outputs->len; i++)
        if (!pail_farm_check_outputs(outputs->pdata[i], guard, error))
            return false;
    for (guint i = 0; i < plan->pictures->len; i++)
        add_missing_tasks(plan, (int)i);
    if (plan->pictures->len == 0)
        g_set_error(error, PAIL_FARM_ERROR, 0, "there is no colour picture to render%s",
                    plan->options.job.frame_range_count ? " among the frames that --frames names" : "");
    return plan->pictures->len > 0;
}
