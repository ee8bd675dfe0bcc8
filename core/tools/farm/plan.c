/* The plan's life, its text form (a printed GVariant), and its tiles. */
#include "tools/farm/plan.h"

#include "host/job_settings.h"

#define PICTURE_TYPE "(ayiiii(iiii)aisaay)"
#define PLAN_TYPE "(sayayaayiia" PICTURE_TYPE "a(ii))"

static void picture_free(void *data)
{
    PailFarmPicture *picture = data;
    g_free(picture->scene);
    g_array_unref(picture->frames);
    g_free(picture->worlds);
    g_strfreev(picture->needless_makes);
    g_free(picture);
}

static const char *find_usage_fault(const PailCommandLine *options)
{
    if (options->routing.view || options->serve || options->statistics_path || options->list_plugins)
        return "--view, --serve, --stats and --list-plugins do not work on a farm";
    if (!options->job.files)
        return "no scene was named";
    if (g_strv_contains(options->job.files, "-"))
        return "each task reads the scene, so it cannot come from standard input";
    return NULL;
}

PailFarmPlan *pail_farm_plan_new(char **arguments, GError **error)
{
    g_autoptr(PailFarmPlan) plan = g_new0(PailFarmPlan, 1);
    plan->arguments = g_strdupv(arguments);
    plan->pictures = g_ptr_array_new_with_free_func(picture_free);
    plan->tasks = g_array_new(false, false, sizeof(PailFarmTask));
    plan->inputs = pail_file_stamps_new();
    if (!pail_command_line_parse(&plan->options, arguments, error))
        return NULL;
    const char *fault = find_usage_fault(&plan->options);
    if (fault) {
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, fault);
        return NULL;
    }
    return g_steal_pointer(&plan);
}

void pail_farm_plan_free(PailFarmPlan *plan)
{
    g_free(plan->directory);
    g_free(plan->work_folder);
    g_strfreev(plan->arguments);
    pail_command_line_clear(&plan->options);
    g_ptr_array_unref(plan->pictures);
    g_array_unref(plan->tasks);
    g_hash_table_unref(plan->inputs);
    g_free(plan);
}

/* ---- Text */

static GVariant *array_to_variant(const char *type, GArray *array)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE(type), array->data, array->len,
                                     g_array_get_element_size(array));
}

static void append_variant(GArray *array, GVariant *variant)
{
    gsize count = 0;
    const void *items = g_variant_get_fixed_array(variant, &count, g_array_get_element_size(array));
    g_array_append_vals(array, items, (guint)count);
}

char *pail_farm_plan_to_text(const PailFarmPlan *plan)
{
    GVariantBuilder pictures;
    g_variant_builder_init(&pictures, G_VARIANT_TYPE("a" PICTURE_TYPE));
    for (guint i = 0; i < plan->pictures->len; i++) {
        const PailFarmPicture *picture = plan->pictures->pdata[i];
        PailRect crop = picture->crop;
        g_variant_builder_add(&pictures, "(^ayiiii(iiii)@ais^aay)", picture->scene, picture->ordinal,
                              picture->number, picture->width, picture->height, crop.x0, crop.y0, crop.x1,
                              crop.y1, array_to_variant("i", picture->frames), picture->worlds,
                              picture->needless_makes);
    }
    g_autoptr(GVariant) whole = g_variant_ref_sink(g_variant_new(
        "(s^ay^ay^aayii@*@*)", PAIL_VERSION, plan->directory, plan->work_folder, plan->arguments,
        plan->columns, plan->rows, g_variant_builder_end(&pictures), array_to_variant("(ii)", plan->tasks)));
    return g_variant_print(whole, false);
}

static PailFarmPicture *read_picture(GVariant *pictures, gsize index)
{
    PailFarmPicture *picture = g_new0(PailFarmPicture, 1);
    PailRect *crop = &picture->crop;
    g_autoptr(GVariant) frames = NULL;
    g_variant_get_child(pictures, index, "(^ayiiii(iiii)@ais^aay)", &picture->scene, &picture->ordinal,
                        &picture->number, &picture->width, &picture->height, &crop->x0, &crop->y0, &crop->x1,
                        &crop->y1, &frames, &picture->worlds, &picture->needless_makes);
    picture->frames = g_array_new(false, false, sizeof(int));
    append_variant(picture->frames, frames);
    return picture;
}

PailFarmPlan *pail_farm_plan_load(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    g_autoptr(GVariant) whole = g_variant_parse(G_VARIANT_TYPE(PLAN_TYPE), text, NULL, NULL, NULL);
    const char *version = "";
    if (whole)
        g_variant_get_child(whole, 0, "&s", &version);
    if (!g_str_equal(version, PAIL_VERSION)) {
        g_set_error(error, PAIL_FARM_ERROR, 0, "%s is no plan of Pail " PAIL_VERSION, path);
        return NULL;
    }
    g_auto(GStrv) arguments = NULL;
    g_variant_get_child(whole, 3, "^aay", &arguments);
    PailFarmPlan *plan = pail_farm_plan_new(arguments, error);
    if (!plan)
        return NULL;

    g_autoptr(GVariant) pictures = NULL;
    g_autoptr(GVariant) tasks = NULL;
    g_variant_get(whole, "(s^ay^ay@*ii@*@*)", NULL, &plan->directory, &plan->work_folder, NULL,
                  &plan->columns, &plan->rows, &pictures, &tasks);
    for (gsize i = 0; i < g_variant_n_children(pictures); i++)
        g_ptr_array_add(plan->pictures, read_picture(pictures, i));
    append_variant(plan->tasks, tasks);
    return plan;
}

/* ---- Tiles */

static int column_count(const PailFarmPlan *plan, PailRect crop)
{
    return MIN(plan->columns, crop.x1 - crop.x0);
}

static int row_count(const PailFarmPlan *plan, PailRect crop)
{
    return MIN(plan->rows, crop.y1 - crop.y0);
}

int pail_farm_tile_count(const PailFarmPlan *plan, const PailFarmPicture *picture)
{
    return column_count(plan, picture->crop) * row_count(plan, picture->crop);
}

PailRect pail_farm_tile_rect(const PailFarmPlan *plan, const PailFarmPicture *picture, int tile)
{
    PailRect crop = picture->crop;
    int width = crop.x1 - crop.x0, height = crop.y1 - crop.y0;
    int columns = column_count(plan, crop), rows = row_count(plan, crop);
    int column = tile % columns, row = tile / columns;
    return (PailRect){crop.x0 + width * column / columns, crop.y0 + height * row / rows,
                      crop.x0 + width * (column + 1) / columns, crop.y0 + height * (row + 1) / rows};
}

char *pail_farm_work_file(const PailFarmPlan *plan, const PailFarmPicture *picture, PailRect part,
                          const char *extension)
{
    const PailJob *job = &plan->options.job;
    const PailRouting *routing = &plan->options.routing;
    const PailViewSpec *view = &routing->view_transform;
    const char *names[] = {plan->directory, picture->scene,           job->output_folder, routing->output,
                           routing->type,   plan->options.edits_path, view->view,         view->display,
                           view->look,      plan->options.ocio_config};
    int numbers[] = {picture->ordinal, picture->width, picture->height, (int)routing->depth,
                     part.x0,          part.y0,        part.x1,         part.y1};
    g_autoptr(GString) key = g_string_new(NULL);
    pail_job_append_settings(job, key);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_string_append_printf(key, "%s\n", names[i] ? names[i] : "");
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        g_string_append_printf(key, "%d\n", numbers[i]);
    g_string_append_printf(key, "%d %a %a\n", view->has_exposure, view->exposure, view->gamma);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);
    return g_strdup_printf("%s/frame%d-%.16s.%s", plan->work_folder, picture->number, hash, extension);
}
