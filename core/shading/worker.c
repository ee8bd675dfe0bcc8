/* Makes a frame's shading and its workers, and keeps what they look up by name. */
#include "shading/worker.h"

#include "base/const.h"
#include "base/hash.h"
#include "base/strings.h"
#include "shading/lights.h"
#include "shading/ray_service.h"
#include "sl/language_limits.h"

static void look_up_names(PailShading *shading)
{
    static const char *const spaces[PAIL_SPACE_COUNT] = {"current", "camera", "eye", "world", "object",
                                                         "shader",  "screen", "NDC", "raster"};
    const PailOptions *options = &shading->settings.frame->options;
    for (int i = 0; i < PAIL_SPACE_COUNT; i++)
        shading->spaces[i] = pail_sl_string_id(spaces[i]);
    shading->names.Cs = pail_intern_static("Cs");
    shading->names.Os = pail_intern_static("Os");
    shading->names.N = pail_intern_static("N");
    shading->names.category = pail_intern_static("__category");
    shading->names.nondiffuse = pail_intern_static("__nondiffuse");
    shading->names.nonspecular = pail_intern_static("__nonspecular");
    shading->output_names = g_new(const char *, options->output_count);
    for (int i = 0; i < options->output_count; i++)
        if (options->outputs[i].source == PAIL_OUTPUT_SHADER)
            shading->output_names[shading->output_name_count++] = options->outputs[i].name;
    shading->has_transport_outputs = shading->output_name_count < options->output_count;
}

static void survey_lights(PailShading *shading)
{
    const PailFrame *frame = shading->settings.frame;
    shading->lights_ask_surface = shading->has_ambient_lights = false;
    g_array_set_size(shading->lights_everywhere, 0);
    g_array_set_size(shading->light_versions, frame->light_count);
    for (int i = 0; i < frame->light_count; i++) {
        const PailLight *light = &frame->lights[i];
        shading->lights_ask_surface |= light->instance.shader && light->instance.shader->asks_surface;
        shading->has_ambient_lights |=
            light->instance.shader && !light->instance.shader->has_direction && !light->muted;
        if (light->everywhere)
            g_array_append_val(shading->lights_everywhere, i);
    }
}

static bool same_matrix(const PailMatrix *a, const PailMatrix *b)
{
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): only the same bits give the same results. */
    return memcmp(a, b, sizeof *a) == 0;
}

static bool same_light(const PailLight *a, const PailLight *b)
{
    return a->handle == b->handle && a->traced_shadows == b->traced_shadows &&
           pail_shader_instances_equal(&a->instance, &b->instance);
}

void pail_shading_relight(PailShading *shading, const PailFrame *lit)
{
    const PailFrame *before = shading->settings.frame;
    shading->settings.frame = lit;
    shading->version = ++shading->settings.cache->last_version;
    survey_lights(shading);
    for (int i = 0; i < lit->light_count; i++)
        if (i >= before->light_count || !same_light(&before->lights[i], &lit->lights[i]))
            g_array_index(shading->light_versions, int, i) = shading->version;
}

PailShading *pail_shading_new(const PailShadingSettings *settings)
{
    PailShading *shading = g_new0(PailShading, 1);
    shading->settings = *settings;
    shading->texture_paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    shading->first_version = shading->version = ++settings->cache->last_version;
    shading->lights_everywhere = g_array_new(FALSE, FALSE, sizeof(int));
    shading->light_versions = g_array_new(FALSE, TRUE, sizeof(int));
    survey_lights(shading);
    g_mutex_init(&shading->lock);
    look_up_names(shading);
    return shading;
}

bool pail_shading_has_lit_colours(const PailShading *shading)
{
    return atomic_load(&shading->has_lit_colours);
}

void pail_shading_free(PailShading *shading)
{
    if (!shading)
        return;
    g_hash_table_unref(shading->texture_paths);
    g_array_unref(shading->lights_everywhere);
    g_array_unref(shading->light_versions);
    g_free(shading->output_names);
    g_mutex_clear(&shading->lock);
    g_free(shading);
}

void pail_worker_catch_up(PailShadingWorker *worker)
{
    worker->version = worker->shading->version;
    g_clear_pointer(&worker->lasting, pail_arena_free);
    worker->lasting = pail_arena_new();
    worker->lights =
        pail_arena_array0(worker->lasting, PailLightState, worker->shading->settings.frame->light_count);
    memset(worker->bound, 0, sizeof worker->bound);
}

typedef struct {
    const char *name;
    PailTexelConversion conversion;
} TextureKey;

static guint hash_texture_key(const void *key)
{
    return g_direct_hash(((const TextureKey *)key)->name);
}

static gboolean is_same_texture_key(const void *first, const void *second)
{
    const TextureKey *a = first, *b = second;
    return a->name == b->name && a->conversion.color_space == b->conversion.color_space &&
           a->conversion.alpha == b->conversion.alpha;
}

typedef struct {
    const char *file, *name;
    bool may_be_missing;
    PailNamedGrid found;
} KnownGrid;

static guint hash_known_grid(const void *known)
{
    return g_direct_hash(((const KnownGrid *)known)->file) + g_direct_hash(((const KnownGrid *)known)->name);
}

static gboolean is_same_known_grid(const void *first, const void *second)
{
    const KnownGrid *a = first, *b = second;
    return a->file == b->file && a->name == b->name && a->may_be_missing == b->may_be_missing;
}

PailShadingWorker *pail_shading_worker_new(PailShading *shading, PailRayService *rays)
{
    PailShadingWorker *worker = g_new0(PailShadingWorker, 1);
    worker->shading = shading;
    worker->rays = rays;
    if (rays)
        rays->worker = worker;
    worker->textures = pail_texture_reader_new(shading->settings.textures);
    worker->kernels = PAIL_KERNEL_CHOOSE(pail_machine_kernels);
    worker->scratch = pail_arena_new();
    worker->grid_memory = pail_arena_new();
    worker->light_memory = pail_arena_new();
    pail_worker_init_variants(worker);
    worker->texture_by_name = g_hash_table_new_full(hash_texture_key, is_same_texture_key, g_free, NULL);
    worker->grid_by_name = g_hash_table_new_full(hash_known_grid, is_same_known_grid, g_free, NULL);
    worker->skies = g_hash_table_new(NULL, NULL);
    worker->texture_exists = g_hash_table_new(NULL, NULL);
    worker->strings = g_hash_table_new(g_str_hash, g_str_equal);
    pail_worker_catch_up(worker);
    for (int i = 0; i < PAIL_CACHED_INVERSES; i++)
        worker->inverses[i].matrix = worker->inverses[i].inverse = PAIL_MATRIX_IDENTITY;
    memset(worker->masks, 0xff, PAIL_GRID_MAX_POINTS * sizeof(int32_t));
    return worker;
}

void pail_shading_worker_set_integrator(PailShadingWorker *worker, PailLobeIntegrator integrator)
{
    worker->integrator = integrator;
}

void pail_shading_worker_free(PailShadingWorker *worker)
{
    if (!worker)
        return;
    pail_texture_reader_free(worker->textures);
    pail_arena_free(worker->scratch);
    pail_arena_free(worker->grid_memory);
    pail_arena_free(worker->light_memory);
    pail_arena_free(worker->lasting);
    pail_worker_clear_variants(worker);
    g_hash_table_unref(worker->texture_by_name);
    g_hash_table_unref(worker->grid_by_name);
    g_hash_table_unref(worker->skies);
    g_hash_table_unref(worker->texture_exists);
    g_hash_table_unref(worker->strings);
    g_free(worker);
}

/* NULL after one error, however many workers ask. */
static const char *find_file(PailShading *shading, const char *kind, const char *name, PailLocation where)
{
    const PailShadingSettings *settings = &shading->settings;
    void *path = NULL;
    g_mutex_lock(&shading->lock);
    if (!g_hash_table_lookup_extended(shading->texture_paths, name, NULL, &path)) {
        path = pail_search_paths_find(settings->frame->options.search_paths, PAIL_SEARCH_TEXTURE, name);
        if (!path)
            pail_error(settings->diagnostics, where, "cannot find the %s \"%s\"", kind, name);
        g_hash_table_insert(shading->texture_paths, pail_unconst(name), path);
    }
    g_mutex_unlock(&shading->lock);
    return path;
}

const PailTexture *pail_worker_texture(PailShadingWorker *worker, const char *name,
                                       PailTexelConversion conversion, PailLocation where)
{
    TextureKey key = {name, conversion};
    void *known = NULL;
    if (!*name || g_hash_table_lookup_extended(worker->texture_by_name, &key, NULL, &known))
        return known;
    const char *path = find_file(worker->shading, "texture", name, where);
    const PailTexture *texture =
        path ? pail_texture_open(worker->shading->settings.textures, path, conversion, where) : NULL;
    g_hash_table_insert(worker->texture_by_name, g_memdup2(&key, sizeof key), pail_unconst(texture));
    return texture;
}

PailNamedGrid pail_worker_grid(PailShadingWorker *worker, const char *file, const char *name,
                               bool may_be_missing, PailLocation where)
{
    KnownGrid wanted = {file, name, may_be_missing, .found.is_missing = !*file};
    const KnownGrid *known = g_hash_table_lookup(worker->grid_by_name, &wanted);
    if (known)
        return known->found;
    PailGridRequest request = {*file ? find_file(worker->shading, "volume", file, where) : NULL, name,
                               may_be_missing, where};
    if (request.path)
        wanted.found.grid =
            pail_volume_cache_grid(worker->shading->settings.volumes, &request, &wanted.found.is_missing);
    g_hash_table_add(worker->grid_by_name, g_memdup2(&wanted, sizeof wanted));
    return wanted.found;
}

const PailSky *pail_worker_sky(PailShadingWorker *worker, const PailTexture *map)
{
    PailShading *shading = worker->shading;
    const PailSky *known = g_hash_table_lookup(worker->skies, map);
    if (!map || known)
        return known;
    PailOnceEntry *entry = pail_once_table_entry(shading->settings.cache->skies, &map, sizeof(void *));
    PailOnceScope scope;
    if (pail_once_begin(&entry->once, &scope)) {
        entry->value = pail_sky_new(worker->textures, map);
        pail_once_end(&scope, true);
    }
    g_hash_table_insert(worker->skies, pail_unconst(map), entry->value);
    return entry->value;
}

bool pail_worker_has_texture(PailShadingWorker *worker, const char *name)
{
    void *known = g_hash_table_lookup(worker->texture_exists, name);
    if (!known) {
        const PailSearchPaths *paths = worker->shading->settings.frame->options.search_paths;
        g_autofree char *path = *name ? pail_search_paths_find(paths, PAIL_SEARCH_TEXTURE, name) : NULL;
        known = GINT_TO_POINTER(path ? 1 : -1);
        g_hash_table_insert(worker->texture_exists, pail_unconst(name), known);
    }
    return GPOINTER_TO_INT(known) > 0;
}

float pail_worker_string(PailShadingWorker *worker, const char *text, PailLocation where)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(worker->strings, text));
    if (known || !*text)
        return (float)known;
    if (g_hash_table_size(worker->strings) >= PAIL_SL_MAX_MADE_STRINGS) {
        pail_error(worker->shading->settings.diagnostics, where,
                   "shaders make more than the limit of %d different strings", PAIL_SL_MAX_MADE_STRINGS);
        return 0;
    }
    float id = pail_sl_string_id(text);
    g_hash_table_insert(worker->strings, pail_unconst(pail_sl_string_text(id)), GUINT_TO_POINTER((guint)id));
    return id;
}

const PailMatrix *pail_worker_inverse(PailShadingWorker *worker, const PailMatrix *matrix)
{
    uint32_t bits;
    memcpy(&bits, &(float){matrix->m[0][0] + matrix->m[3][0] + matrix->m[3][2]}, sizeof bits);
    uint32_t slot = pail_hash(bits) % PAIL_CACHED_INVERSES;
    if (!same_matrix(&worker->inverses[slot].matrix, matrix)) {
        worker->inverses[slot].matrix = *matrix;
        pail_matrix_invert(matrix, &worker->inverses[slot].inverse);
    }
    return &worker->inverses[slot].inverse;
}
