#include "render/costs.h"

#include "base/const.h"
#include "base/strings.h"

enum { MOST_OF_A_KIND = 100, MOST_FIGURES = 4 };

/* A bound is loose if no point moves by more than this share of it. */
#define LOOSE_BOUND_SHARE 0.5f

/* A cost before it is known to be among the dearest. */
typedef struct {
    PailCostKind kind;
    double rank;
    PailExpense expense;
    const PailProfileEntry *entry; /* for a shader, that of its dearest object */
    double entry_seconds;          /* what that object has added */
    const char *shader;            /* these two only for a shader */
    GArray *tags;
} Row;

typedef struct {
    const PailProfile *profile;
    const PailOptions *options;
    PailArena *arena;
    GArray *rows;
    GHashTable *shader_rows; /* their indices plus 1, by interned name */
    PailExpense per_hit;     /* under camera rays, the share of all that no object was charged */
} Report;

static bool has_camera_rays(const Report *report)
{
    return report->options->hider == PAIL_HIDER_RAYTRACE;
}

/* ---- Rows */

static PailExpense sum_spent(const PailProfileEntry *entry, unsigned kinds)
{
    PailExpense sum = {0};
    for (int kind = 0; kind < PAIL_SPENT_COUNT; kind++)
        sum = pail_expense_add(sum, entry->spent[kind], kinds >> kind & 1);
    return sum;
}

static void add_row(Report *report, PailCostKind kind, const PailProfileEntry *entry, PailExpense expense,
                    double rank)
{
    if (rank > 0)
        g_array_append_vals(report->rows, &(Row){kind, rank, expense, .entry = entry}, 1);
}

static void add_to_shader(Report *report, const char *shader, const PailProfileEntry *entry,
                          PailExpense expense)
{
    if (!(expense.seconds > 0))
        return;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(report->shader_rows, shader));
    if (number == 0) {
        Row first = {PAIL_COST_SHADER, .shader = shader, .tags = g_array_new(false, false, sizeof(uint32_t))};
        number = g_array_append_val(report->rows, first)->len;
        g_hash_table_insert(report->shader_rows, pail_unconst(shader), GUINT_TO_POINTER(number));
    }
    Row *row = &g_array_index(report->rows, Row, number - 1);
    row->expense = pail_expense_add(row->expense, expense, 1);
    row->rank = row->expense.seconds;
    g_array_append_val(row->tags, entry->tag);
    if (expense.seconds > row->entry_seconds) {
        row->entry = entry;
        row->entry_seconds = expense.seconds;
    }
}

/* With REYES an object pays for all that its grids set off. Camera rays have no such owner, so each pays for
 * the hits on it. */
static PailExpense expense_of_object(const Report *report, const PailProfileEntry *entry)
{
    if (has_camera_rays(report))
        return pail_expense_add(sum_spent(entry, ~0U), report->per_hit, entry->spent[PAIL_SPENT_HITS].points);
    PailExpense expense = sum_spent(entry, ~(1U << PAIL_SPENT_HITS));
    expense.points = entry->spent[PAIL_SPENT_SHADING].points;
    return expense;
}

static void add_rows(Report *report, const PailProfileEntry *entry)
{
    PailExpense shading = sum_spent(entry, 1U << PAIL_SPENT_SHADING | 1U << PAIL_SPENT_HITS);
    if (entry->key.is_light) {
        add_row(report, PAIL_COST_LIGHT, entry, shading, shading.seconds);
        return;
    }
    PailExpense whole = expense_of_object(report, entry);
    add_row(report, PAIL_COST_OBJECT, entry, whole, whole.seconds);
    add_to_shader(report, entry->key.shader, entry, shading);
    if (entry->settings.displacer) {
        PailExpense displacing = entry->spent[PAIL_SPENT_DISPLACING];
        displacing.points = entry->spent[PAIL_SPENT_HIDING].points;
        add_to_shader(report, entry->settings.displacer, entry, displacing);
    }
    add_row(report, PAIL_COST_TRANSPARENCY, entry, (PailExpense){0}, round(entry->samples_seen_through));
    if (entry->settings.bound > 0 && entry->settings.bound_used < LOOSE_BOUND_SHARE)
        add_row(report, PAIL_COST_LOOSE_BOUND, entry, (PailExpense){0},
                entry->spent[PAIL_SPENT_HIDING].points - entry->spent[PAIL_SPENT_SHADING].points);
}

static PailExpense find_share_per_hit(const PailProfile *profile, const GList *entries)
{
    PailExpense objects = {0};
    for (const GList *link = entries; link; link = link->next)
        if (!((const PailProfileEntry *)link->data)->key.is_light)
            objects = pail_expense_add(objects, sum_spent(link->data, ~0U), 1);
    return (PailExpense){.seconds = fmax(profile->seconds - objects.seconds, 0) / fmax(objects.points, 1)};
}

static int compare_rows(const void *a, const void *b)
{
    const Row *left = a, *right = b;
    if (left->kind != right->kind)
        return (int)left->kind - (int)right->kind;
    if (left->rank != right->rank)
        return left->rank < right->rank ? 1 : -1;
    int by_name = strcmp(left->entry->key.name, right->entry->key.name);
    return by_name ? by_name : left->entry->key.where.line - right->entry->key.where.line;
}

static void clear_row(void *row)
{
    g_clear_pointer(&((Row *)row)->tags, g_array_unref);
}

/* ---- Figures */

typedef struct {
    PailCounter items[MOST_FIGURES];
    int count;
} Figures;

static void add_figure(Figures *figures, const char *name, double value)
{
    pail_assert(figures->count < MOST_FIGURES);
    figures->items[figures->count++] = (PailCounter){name, value};
}

/* As the scene wrote it: a float that has become a double has gained digits. */
static void add_setting(Figures *settings, const char *name, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    add_figure(settings, name, g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", value), NULL));
}

/* Once the number of paths is chosen, the samples of a built-in shader count only where it runs as a light.
 */
static void add_samples_parameter(const Report *report, const Row *row, Figures *settings)
{
    const PailProfileEntry *entry = row->entry;
    bool paths_chosen = report->options->integrator.samples_chosen || has_camera_rays(report);
    bool applies = entry->key.is_light ? !paths_chosen || entry->spent[PAIL_SPENT_SHADING].points > 0
                                       : !paths_chosen || !entry->settings.is_standard;
    if (!entry->settings.samples.name || !applies || (row->shader && row->shader != entry->key.shader))
        return;
    g_autofree char *name = g_strconcat("parameters.", entry->settings.samples.name, NULL);
    add_setting(settings, pail_intern(name), entry->settings.samples.value);
}

static Figures list_settings(const Report *report, const Row *row)
{
    const PailProfileSettings *own = &row->entry->settings;
    const PailIntegratorOptions *paths = &report->options->integrator;
    Figures settings = {0};
    if (row->kind == PAIL_COST_TRANSPARENCY)
        return settings;
    if (row->kind == PAIL_COST_LOOSE_BOUND) {
        add_setting(&settings, "displacement_bound", own->bound);
        add_setting(&settings, "displacement", own->bound * own->bound_used);
        return settings;
    }
    if (row->kind != PAIL_COST_OBJECT)
        add_samples_parameter(report, row, &settings);
    if (row->kind == PAIL_COST_OBJECT || (row->kind == PAIL_COST_SHADER && !has_camera_rays(report)))
        add_setting(&settings, "shading_rate", own->shading_rate);
    if (row->kind == PAIL_COST_OBJECT && row->entry->spent[PAIL_SPENT_SHADING].rays > 0)
        add_samples_parameter(report, row, &settings);
    bool by_paths =
        row->kind == PAIL_COST_LIGHT ? row->entry->spent[PAIL_SPENT_HITS].points > 0 : paths->bounces_diffuse;
    if (has_camera_rays(report) || (paths->samples_chosen && by_paths))
        add_setting(&settings, "paths_per_pixel", paths->samples);
    return settings;
}

static Figures list_counters(const Report *report, const Row *row)
{
    Figures counters = {0};
    if (row->kind == PAIL_COST_TRANSPARENCY) {
        add_figure(&counters, "samples_covered", row->rank);
    } else if (row->kind == PAIL_COST_LOOSE_BOUND) {
        add_figure(&counters, "points_unshaded", row->rank);
    } else {
        add_figure(&counters, "points_shaded", round(row->expense.points));
        add_figure(&counters, "rays.count", round(fmax(row->expense.rays, 0)));
    }
    if ((row->kind == PAIL_COST_OBJECT || row->kind == PAIL_COST_LOOSE_BOUND) && !has_camera_rays(report))
        add_figure(&counters, "points_diced", row->entry->spent[PAIL_SPENT_HIDING].points);
    if (row->kind == PAIL_COST_OBJECT)
        add_figure(&counters, "rays.build_seconds", row->entry->spent[PAIL_SPENT_BUILDING].seconds);
    return counters;
}

/* ---- Places */

static const PailBucketShare *shares_of_kind(const PailBucketShares *shares, PailCostKind kind, int *count)
{
    *count = kind == PAIL_COST_LIGHT ? G_N_ELEMENTS(shares->lights) : G_N_ELEMENTS(shares->transparent);
    return kind == PAIL_COST_LIGHT          ? shares->lights
           : kind == PAIL_COST_TRANSPARENCY ? shares->transparent
                                            : shares->displaced;
}

static void locate(const Report *report, const Row *row, PailFrameCost *cost)
{
    const PailProfile *profile = report->profile;
    if (row->kind == PAIL_COST_OBJECT || row->kind == PAIL_COST_SHADER) {
        cost->tag_count = row->tags ? (int)row->tags->len : 1;
        cost->tags = pail_arena_copy(report->arena, row->tags ? (void *)row->tags->data : &row->entry->tag,
                                     cost->tag_count * sizeof *cost->tags);
        return;
    }
    g_autoptr(GArray) patches = g_array_new(false, false, sizeof(PailCostPatch));
    for (int bucket = 0, count; bucket < profile->tiling->count; bucket++) {
        const PailBucketShare *shares = shares_of_kind(&profile->shares[bucket], row->kind, &count);
        PailRect shown =
            pail_rect_intersect(pail_tiling_bucket(profile->tiling, bucket), report->options->crop);
        for (int i = 0; i < count && !pail_rect_is_empty(shown); i++)
            if (shares[i].tag == row->entry->tag)
                g_array_append_vals(patches, &(PailCostPatch){shown, shares[i].amount}, 1);
    }
    cost->patch_count = (int)patches->len;
    if (patches->len > 0)
        cost->patches = pail_arena_copy(report->arena, patches->data, patches->len * sizeof *cost->patches);
}

/* ---- The whole */

static PailFrameCost describe(const Report *report, const Row *row)
{
    const PailProfileKey *key = &row->entry->key;
    Figures counters = list_counters(report, row), settings = list_settings(report, row);
    PailFrameCost cost = {
        .kind = row->kind,
        .name = row->shader ? row->shader : pail_object_name(key->name, key->where),
        .shader = row->shader ? NULL : key->shader,
        .seconds = row->expense.seconds,
        .counters = pail_arena_copy(report->arena, counters.items, sizeof counters.items),
        .counter_count = counters.count,
        .settings = pail_arena_copy(report->arena, settings.items, sizeof settings.items),
        .setting_count = settings.count,
    };
    if (report->profile->tags)
        locate(report, row, &cost);
    return cost;
}

/* The pipeline may have rendered a margin round the crop. One that inspects lies anywhere, and needs none. */
static const uint32_t *tags_within(const PailProfile *profile, PailRect crop, PailArena *arena)
{
    const PailRect whole = profile->tiling->settings.crop, part = pail_rect_within(crop, whole);
    if (!profile->tags || part.x0 < 0 || part.y0 < 0 || crop.x1 > whole.x1 || crop.y1 > whole.y1)
        return NULL;
    if (pail_rect_area(crop) == pail_rect_area(whole))
        return profile->tags;
    uint32_t *tags = pail_arena_array(arena, uint32_t, pail_rect_area(crop));
    for (int y = part.y0; y < part.y1; y++)
        memcpy(tags + (size_t)(y - part.y0) * pail_rect_width(part),
               profile->tags + (size_t)y * pail_rect_width(whole) + part.x0,
               sizeof *tags * pail_rect_width(part));
    return tags;
}

const PailFrameCosts *pail_costs_describe(const PailProfile *profile, const PailOptions *options,
                                          PailArena *arena)
{
    g_autoptr(GList) entries = g_hash_table_get_keys(profile->entries);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Row));
    g_autoptr(GHashTable) shader_rows = g_hash_table_new(NULL, NULL);
    g_array_set_clear_func(rows, clear_row);
    Report report = {profile, options, arena, rows, shader_rows, find_share_per_hit(profile, entries)};
    for (const GList *link = entries; link; link = link->next)
        add_rows(&report, link->data);
    g_array_sort(rows, compare_rows);

    PailFrameCost *items = pail_arena_array(arena, PailFrameCost, (PAIL_COST_KIND_COUNT * MOST_OF_A_KIND));
    PailFrameCosts costs = {items, .seconds = profile->seconds,
                            .tags = tags_within(profile, options->crop, arena)};
    int counts[PAIL_COST_KIND_COUNT] = {0};
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        if (counts[row->kind]++ < MOST_OF_A_KIND)
            items[costs.count++] = describe(&report, row);
    }
    return pail_arena_copy(arena, &costs, sizeof costs);
}
