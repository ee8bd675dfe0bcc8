/* The tables cover the sphere as an unfolded octahedron, which needs no trigonometry. A quadtree over the
 * same square holds the bright part: it stops where there is none, and goes below the cells where there is
 * much. */
#include "shading/sky.h"

#include "base/assert.h"
#include "base/hash.h"
#include "base/pool.h"
#include "base/wide.h"

enum {
    CELL_DEPTH = 7, /* in the quadtree */
    MAX_DEPTH = 16,

    SIDE = 1 << CELL_DEPTH, /* cells */
    CELL_COUNT = SIDE * SIDE,
    BLOCK = 4, /* cells along a side of what counts as one light in the means */
    BLOCK_COUNT = CELL_COUNT / (BLOCK * BLOCK),
    MEAN_STEPS = 32,
    MOST_LOOKUPS = 1 << 15, /* for one square */
    SAMPLE_BITS = 6,        /* along each side */
    SAMPLE_COUNT = 1 << 2 * SAMPLE_BITS,
};

#define BELOW_ONE 0x1.fffffep-1f

/* In means of the whole map. */
#define BRIGHT_LEVEL 4.0f

/* A square with this share of the bright part's light is looked at more closely. */
#define REFINED_SHARE (1.0f / 8192)

/* Of what a blurred lookup finds, the share that is kept in case unblurred ones have missed it. */
#define BLURRED_SHARE 0.02f

/* Bit 0 of a child's number is set for the right half, and bit 1 for the lower. */
typedef struct {
    float left;      /* the share of the node's light */
    float upper[2];  /* the share of each half's */
    int children[4]; /* 0 for one that is even */
} Node;

struct PailSky {
    PailVec3 cells[PAIL_SKY_PART_COUNT][CELL_COUNT];
    PailVec3 means[PAIL_SKY_PART_COUNT][MEAN_STEPS + 1][MEAN_STEPS + 1];
    PailSkySample samples[SAMPLE_COUNT];
    PailSkyTotals totals;
    Node nodes[]; /* the first is the root, if there is a bright part */
};

/* From 0 to 1. */
typedef struct {
    float x, y;
} Place;

/* The lower half folds out into the corners; doing so again folds it back. */
static PailVec3 fold(PailVec3 p)
{
    return p.z >= 0 ? p : pail_vec3(copysignf(1 - fabsf(p.y), p.x), copysignf(1 - fabsf(p.x), p.y), p.z);
}

static Place place_of(PailVec3 direction)
{
    PailVec3 p =
        fold(pail_vec3_scale(direction, 1 / (fabsf(direction.x) + fabsf(direction.y) + fabsf(direction.z))));
    return (Place){pail_clamp(0.5f + 0.5f * p.x, 0, BELOW_ONE), pail_clamp(0.5f + 0.5f * p.y, 0, BELOW_ONE)};
}

/* On the octahedron. */
static PailVec3 point_at(Place place)
{
    float x = 2 * place.x - 1, y = 2 * place.y - 1;
    return fold(pail_vec3(x, y, 1 - fabsf(x) - fabsf(y)));
}

typedef struct {
    int depth, column, row;
} Square;

static Square square_of_cell(int cell)
{
    return (Square){CELL_DEPTH, cell % SIDE, cell / SIDE};
}

static int cell_toward(PailVec3 direction)
{
    Place place = place_of(direction);
    return (int)(place.y * SIDE) * SIDE + (int)(place.x * SIDE);
}

static Square child_of(Square square, int child)
{
    return (Square){square.depth + 1, 2 * square.column + (child & 1), 2 * square.row + (child >> 1)};
}

static PailVec3 point_in(Square square, float x, float y)
{
    float size = 1.0f / (float)(1 << square.depth);
    return point_at((Place){((float)square.column + x) * size, ((float)square.row + y) * size});
}

static PailVec3 direction_of(Square square)
{
    return pail_vec3_normalize(point_in(square, 0.5f, 0.5f));
}

static float solid_angle(Square square)
{
    float distance = pail_vec3_length(point_in(square, 0.5f, 0.5f));
    return 4.0f / (float)(UINT64_C(1) << 2 * square.depth) / (distance * distance * distance);
}

static float total_light(const PailVec3 *cells)
{
    double total = 0;
    for (int cell = 0; cell < CELL_COUNT; cell++)
        total += pail_vec3_average(cells[cell]) * solid_angle(square_of_cell(cell));
    return (float)total;
}

/* ---- Reading the map */

typedef struct {
    PailVec3 direction, east;
    float width; /* 0 for the texels as a ray sees them */
} Lookup;

typedef struct {
    PailTextureReader *reader;
    const PailTexture *map;
    PailVec3 *cells;
    Lookup *lookups; /* room for MOST_LOOKUPS */
    bool is_negative;
    float level;         /* above which light is bright */
    float refined_light; /* the least bright light of a square that is split */
    float texel_angle;   /* the solid angle of one at the equator */
    GArray *nodes;
    PailVec3 moment;
} Survey;

/* It spans two squares and two texels, so that a sun smaller than either counts in full wherever it falls. No
 * square's centre is on an axis. */
static Lookup lookup_of(const Survey *survey, Square square)
{
    PailVec3 centre = direction_of(square);
    return (Lookup){centre, pail_vec3_normalize(pail_vec3(-centre.y, centre.x, 0)),
                    2 * sqrtf(solid_angle(square) + survey->texel_angle)};
}

/* Up to SIDE of them. */
static void look_up(Survey *survey, const Lookup *lookups, int count, PailVec3 *colours)
{
    int stride = pail_wide_pad(count);
    float at[3 * SIDE], along_u[3 * SIDE], along_v[3 * SIDE], found[3 * SIDE];
    int32_t active[SIDE];
    for (int i = 0; i < stride; i++) {
        const Lookup *lookup = &lookups[MIN(i, count - 1)];
        PailVec3 across = pail_vec3_scale(lookup->east, lookup->width);
        pail_vec3_set(at, stride, i, lookup->direction);
        pail_vec3_set(along_u, stride, i, across);
        pail_vec3_set(along_v, stride, i, pail_vec3_cross(lookup->direction, across));
        active[i] = -1;
    }
    PailTextureQuery query = {.stride = stride,
                              .active = active,
                              .at = at,
                              .along_u = lookups->width > 0 ? along_u : NULL,
                              .along_v = along_v,
                              .channel_count = 3};
    pail_environment_lookup(survey->reader, survey->map, &query, found);
    for (int i = 0; i < 3 * stride; i++) {
        survey->is_negative |= !(found[i] >= 0);
        found[i] = pail_clamp(found[i], 0, 1e20f);
    }
    for (int i = 0; i < count; i++)
        colours[i] = pail_vec3_get(found, stride, i);
}

/* Of the survey's `lookups`. */
static PailVec3 look_up_mean(Survey *survey, int count)
{
    PailVec3 colours[SIDE], mean = {0};
    for (int first = 0; first < count; first += SIDE) {
        int part = MIN(count - first, SIDE);
        look_up(survey, survey->lookups + first, part, colours);
        for (int i = 0; i < part; i++)
            mean = pail_vec3_add(mean, pail_vec3_scale(colours[i], 1.0f / (float)count));
    }
    return mean;
}

/* The width of the texels in a direction, over their height. */
static float texel_aspect(const Survey *survey, PailVec3 direction)
{
    return pail_texture_info(survey->map)->kind == PAIL_TEXTURE_CUBE ? 1 : hypotf(direction.x, direction.y);
}

/* Toward a pole the texels grow narrow, and one lookup would see only a sliver of its square. */
static PailVec3 look_up_abreast(Survey *survey, Lookup middle, float aspect)
{
    int count = pail_wide_pad((int)pail_min(3 / aspect, MOST_LOOKUPS));
    Lookup *lookups = survey->lookups;
    for (int i = 0; i < count; i++) {
        float offset = middle.width * (((float)i + 0.5f) / (float)count - 0.5f);
        lookups[i] = middle;
        lookups[i].direction = pail_vec3_add(middle.direction, pail_vec3_scale(middle.east, offset));
    }
    return look_up_mean(survey, count);
}

/* How many texels a square is wide, along a parallel. */
static float texels_across(const Survey *survey, Square square)
{
    return sqrtf(solid_angle(square) / survey->texel_angle) / texel_aspect(survey, direction_of(square));
}

/* Blurred lookups find where the light is, but spread a small sun over several times its size, and add light
 * round a pole, whose outer rows are longer. These cover `reach` times the square's side. They form a
 * Fibonacci lattice, which a sliver of a texel cannot slip through at any angle. */
static PailVec3 look_up_unblurred(Survey *survey, Square square, float reach)
{
    int count = pail_wide_pad((int)pail_clamp(16 * texels_across(survey, square), 1, MOST_LOOKUPS));
    for (int i = 0; i < count; i++) {
        float x = ((float)i + 0.5f) / (float)count,
              y = pail_hash_to_unit((uint32_t)i * 0x9e3779b9U + 0x10000000U);
        survey->lookups[i] =
            (Lookup){.direction = point_in(square, 0.5f + reach * (x - 0.5f), 0.5f + reach * (y - 0.5f))};
    }
    return look_up_mean(survey, count);
}

static void read_squares(Survey *survey, const Square *squares, int count, PailVec3 *colours)
{
    Lookup lookups[SIDE] = {0};
    for (int i = 0; i < count; i++)
        lookups[i] = lookup_of(survey, squares[i]);
    look_up(survey, lookups, count, colours);
    for (int i = 0; i < count; i++) {
        float aspect = texel_aspect(survey, lookups[i].direction);
        if (aspect < 0.5f)
            colours[i] = look_up_abreast(survey, lookups[i], aspect);
    }
}

static void read_cells(Survey *survey)
{
    for (int first = 0; first < CELL_COUNT; first += SIDE) {
        Square row[SIDE];
        for (int i = 0; i < SIDE; i++)
            row[i] = square_of_cell(first + i);
        read_squares(survey, row, SIDE, survey->cells + first);
    }
}

static float bright_light(const Survey *survey, Square square, PailVec3 colour)
{
    return pail_vec3_average(colour) > survey->level
               ? (pail_vec3_average(colour) - survey->level) * solid_angle(square)
               : 0;
}

/* The light in a square. */
typedef struct {
    int node; /* or 0 */
    float bright;
    PailVec3 colour; /* its mean; only for a cell or less */
} SkyPatch;

static Node node_of(const SkyPatch children[4])
{
    float halves[2] = {children[0].bright + children[2].bright, children[1].bright + children[3].bright};
    Node node = {.left = halves[0] / (halves[0] + halves[1])};
    for (int half = 0; half < 2; half++)
        node.upper[half] = halves[half] > 0 ? children[half].bright / halves[half] : 0;
    for (int child = 0; child < 4; child++)
        node.children[child] = children[child].node;
    return node;
}

static SkyPatch survey_square(Survey *survey, Square square, PailVec3 colour);

static SkyPatch survey_children(Survey *survey, Square square)
{
    Square squares[4];
    PailVec3 colours[4] = {0};
    for (int child = 0; child < 4; child++)
        squares[child] = child_of(square, child);
    if (square.depth >= CELL_DEPTH)
        read_squares(survey, squares, 4, colours);
    SkyPatch patch = {.node = (int)survey->nodes->len}, children[4];
    g_array_set_size(survey->nodes, patch.node + 1);
    for (int child = 0; child < 4; child++) {
        children[child] = survey_square(survey, squares[child], colours[child]);
        patch.bright += children[child].bright;
        patch.colour = pail_vec3_add(patch.colour, pail_vec3_scale(children[child].colour, 0.25f));
    }
    if (patch.bright > 0) {
        g_array_index(survey->nodes, Node, patch.node) = node_of(children);
        return patch;
    }
    g_array_set_size(survey->nodes, patch.node);
    return (SkyPatch){.colour = patch.colour};
}

/* A cell or less, with the colour of its blurred lookup. */
static SkyPatch survey_detail(Survey *survey, Square square, PailVec3 colour)
{
    SkyPatch leaf = {0, bright_light(survey, square, colour), colour};
    if (leaf.bright == 0)
        return leaf;
    bool splits = leaf.bright > survey->refined_light;
    bool within_texel = solid_angle(square) < survey->texel_angle;
    if (within_texel) {
        /* Samples reach a little past the square, so as not to miss a sun's rim. */
        leaf.bright = pail_max(bright_light(survey, square, look_up_unblurred(survey, square, 1.25f)),
                               BLURRED_SHARE * leaf.bright);
        splits = leaf.bright > 8 * survey->refined_light && texels_across(survey, square) > 0.25f;
    }
    if (splits && square.depth < MAX_DEPTH)
        return survey_children(survey, square);
    if (within_texel)
        leaf.colour = look_up_unblurred(survey, square, 1);
    survey->moment = pail_vec3_add(survey->moment, pail_vec3_scale(direction_of(square), leaf.bright));
    return leaf;
}

/* `colour` is that of a square smaller than a cell. A cell that is split gets the mean of its parts, which is
 * nearer to the map's integral than a wide lookup is. */
static SkyPatch survey_square(Survey *survey, Square square, PailVec3 colour)
{
    if (square.depth != CELL_DEPTH)
        return square.depth < CELL_DEPTH ? survey_children(survey, square)
                                         : survey_detail(survey, square, colour);
    PailVec3 *cell = &survey->cells[square.row * SIDE + square.column];
    SkyPatch patch = survey_detail(survey, square, *cell);
    *cell = patch.colour;
    return patch;
}

/* Returns the light of the bright part. */
static float survey_map(Survey *survey)
{
    const PailTextureInfo *info = pail_texture_info(survey->map);
    float texel = PAIL_PI / pail_max((float)info->width / 2, (float)info->height);
    survey->texel_angle = texel * texel;
    read_cells(survey);
    survey->level = BRIGHT_LEVEL * total_light(survey->cells) / (4 * PAIL_PI);
    for (int cell = 0; cell < CELL_COUNT; cell++)
        survey->refined_light +=
            REFINED_SHARE * bright_light(survey, square_of_cell(cell), survey->cells[cell]);
    return survey_square(survey, (Square){0}, (PailVec3){0}).bright;
}

/* ---- Tables for the rays of a hemisphere */

static void split_bright_from_dim(PailSky *sky, const PailVec3 *cells, float level)
{
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        float dim = pail_vec3_average(cells[cell]) > level ? level / pail_vec3_average(cells[cell]) : 1;
        sky->cells[PAIL_SKY_DIM][cell] = pail_vec3_scale(cells[cell], dim);
        sky->cells[PAIL_SKY_BRIGHT][cell] = pail_vec3_scale(cells[cell], 1 - dim);
    }
}

/* The cells in an order that keeps each block together. */
static int cell_in_order(int index)
{
    int block = index / (BLOCK * BLOCK), within = index % (BLOCK * BLOCK);
    int row = block / (SIDE / BLOCK) * BLOCK + within / BLOCK;
    return row * SIDE + block % (SIDE / BLOCK) * BLOCK + within % BLOCK;
}

typedef struct {
    PailVec3 (*lights)[3]; /* for each block and channel */
    PailVec3 (*means)[MEAN_STEPS + 1];
} Convolution;

static void find_row_of_means(void *user, int row, G_GNUC_UNUSED int thread)
{
    const Convolution *convolution = user;
    for (int column = 0; column <= MEAN_STEPS; column++) {
        PailVec3 normal =
            pail_vec3_normalize(point_at((Place){(float)column / MEAN_STEPS, (float)row / MEAN_STEPS}));
        float sum[3] = {0};
        for (int block = 0; block < BLOCK_COUNT; block++)
            for (int channel = 0; channel < 3; channel++)
                sum[channel] += pail_max(pail_vec3_dot(normal, convolution->lights[block][channel]), 0);
        convolution->means[row][column] = pail_vec3_load(sum);
    }
}

/* In each channel a block shines as one distant light: the sum of its cells' directions, each times its
 * light. */
static void find_means(PailSky *sky, PailSkyPart part)
{
    PailVec3(*lights)[3] = g_malloc0_n(BLOCK_COUNT, sizeof *lights);
    for (int i = 0; i < CELL_COUNT; i++) {
        int cell = cell_in_order(i);
        PailVec3 direction =
            pail_vec3_scale(direction_of(square_of_cell(cell)), solid_angle(square_of_cell(cell)) / PAIL_PI);
        PailVec3 *light = lights[i / (BLOCK * BLOCK)];
        for (int channel = 0; channel < 3; channel++)
            light[channel] = pail_vec3_add(
                light[channel], pail_vec3_scale(direction, pail_vec3_axis(sky->cells[part][cell], channel)));
    }
    pail_pool_for(MEAN_STEPS + 1, find_row_of_means, &(Convolution){lights, sky->means[part]});
    g_free(lights);
}

/* One from each of the unit square's strata, along a Z curve, so that any run of them lies together. */
static void find_samples(PailSky *sky, const PailVec3 *cells)
{
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
        float place[2];
        for (int axis = 0; axis < 2; axis++) {
            int stratum = 0;
            for (int bit = 0; bit < SAMPLE_BITS; bit++)
                stratum |= (sample >> (2 * bit + 1 - axis) & 1) << bit;
            place[axis] =
                ((float)stratum + pail_hash_to_unit(pail_hash(2 * sample + axis))) / (1 << SAMPLE_BITS);
        }
        PailVec3 direction = pail_sky_sample_direction(sky, place[0], place[1]).direction,
                 colour = cells[cell_toward(direction)];
        sky->samples[sample] = (PailSkySample){
            direction, pail_vec3_scale(colour, 1 / pail_max(pail_vec3_average(colour), 1e-30f))};
    }
}

PailSky *pail_sky_new(PailTextureReader *reader, const PailTexture *map)
{
    g_autofree PailVec3 *cells = g_new(PailVec3, CELL_COUNT);
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(Node));
    g_autofree Lookup *lookups = g_new(Lookup, MOST_LOOKUPS);
    Survey survey = {.reader = reader, .map = map, .cells = cells, .lookups = lookups, .nodes = nodes};
    float bright = survey_map(&survey);
    PailSky *sky = g_malloc0(sizeof *sky + nodes->len * sizeof(Node));
    split_bright_from_dim(sky, cells, survey.level);
    sky->totals =
        (PailSkyTotals){total_light(sky->cells[PAIL_SKY_DIM]), bright, survey.moment, survey.is_negative};
    find_means(sky, PAIL_SKY_DIM);
    if (bright > 0) {
        memcpy(sky->nodes, nodes->data, nodes->len * sizeof(Node));
        find_means(sky, PAIL_SKY_BRIGHT);
        find_samples(sky, cells);
    }
    return sky;
}

/* ---- Queries */

PailSkyTotals pail_sky_totals(const PailSky *sky)
{
    return sky->totals;
}

/* Chooses the first part or the second, and stretches what is left of `number` over it. */
static int choose(float first_share, float *number, float *density)
{
    int second = *number >= first_share;
    float share = fabsf((float)second - first_share);
    *number = pail_min((*number - (float)second * first_share) / share, BELOW_ONE);
    *density *= 2 * share;
    return second;
}

PailSkyDirection pail_sky_sample_direction(const PailSky *sky, float u, float v)
{
    pail_assert(sky->totals.bright > 0);
    Square square = {0};
    float density = 1;
    int index = 0;
    u = pail_min(u, BELOW_ONE);
    v = pail_min(v, BELOW_ONE);
    do {
        const Node *node = &sky->nodes[index];
        int right = choose(node->left, &u, &density);
        int child = right | choose(node->upper[right], &v, &density) << 1;
        square = child_of(square, child);
        index = node->children[child];
    } while (index != 0);
    PailVec3 point = point_in(square, u, v);
    float distance = pail_vec3_length(point);
    return (PailSkyDirection){pail_vec3_scale(point, 1 / distance),
                              density * distance * distance * distance / 4};
}

float pail_sky_pdf(const PailSky *sky, PailVec3 direction)
{
    if (!(sky->totals.bright > 0))
        return 0;
    Place place = place_of(direction);
    int column = (int)(place.x * (1 << MAX_DEPTH)), row = (int)(place.y * (1 << MAX_DEPTH));
    float distance = 1 / (fabsf(direction.x) + fabsf(direction.y) + fabsf(direction.z));
    float density = distance * distance * distance / 4;
    int index = 0, bit = MAX_DEPTH;
    do {
        const Node *node = &sky->nodes[index];
        bit--;
        int right = column >> bit & 1, lower = row >> bit & 1;
        density *= 4 * fabsf((float)right - node->left) * fabsf((float)lower - node->upper[right]);
        index = node->children[right | lower << 1];
    } while (index != 0);
    return density;
}

PailVec3 pail_sky_colour(const PailSky *sky, PailSkyPart part, PailVec3 direction)
{
    return sky->cells[part][cell_toward(direction)];
}

PailVec3 pail_sky_mean(const PailSky *sky, PailSkyPart part, PailVec3 normal)
{
    Place place = place_of(normal);
    int column = (int)(place.x * MEAN_STEPS), row = (int)(place.y * MEAN_STEPS);
    float across = place.x * MEAN_STEPS - (float)column, down = place.y * MEAN_STEPS - (float)row;
    const PailVec3 *upper = &sky->means[part][row][column], *lower = &sky->means[part][row + 1][column];
    return pail_vec3_lerp(pail_vec3_lerp(upper[0], upper[1], across),
                          pail_vec3_lerp(lower[0], lower[1], across), down);
}

float pail_sky_bright_share(const PailSky *sky)
{
    return sky->totals.bright > 0 ? sky->totals.bright / (sky->totals.bright + sky->totals.dim) : 0;
}

PailSkySample pail_sky_sample(const PailSky *sky, float place)
{
    return sky->samples[(int)pail_clamp(place * SAMPLE_COUNT, 0, SAMPLE_COUNT - 1)];
}
