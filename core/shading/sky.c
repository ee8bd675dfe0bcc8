/* The tables cover the sphere as an unfolded octahedron, which needs no trigonometry. */
#include "shading/sky.h"

#include "base/hash.h"
#include "base/pool.h"

enum {
    SIDE = 128, /* cells */
    CELL_COUNT = SIDE * SIDE,
    BLOCK = 4, /* cells along a side of what counts as one light in the means */
    BLOCK_COUNT = CELL_COUNT / (BLOCK * BLOCK),
    MEAN_STEPS = 32,
    SAMPLE_COUNT = 4096,
};

/* In means of the whole map. */
#define BRIGHT_LEVEL 4.0f

struct PailSky {
    PailVec3 cells[PAIL_SKY_PART_COUNT][CELL_COUNT];
    PailVec3 means[PAIL_SKY_PART_COUNT][MEAN_STEPS + 1][MEAN_STEPS + 1];
    PailSkySample samples[SAMPLE_COUNT];
    float bright_share;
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
    return (Place){pail_clamp(0.5f + 0.5f * p.x, 0, 0.99999f), pail_clamp(0.5f + 0.5f * p.y, 0, 0.99999f)};
}

/* On the octahedron. */
static PailVec3 point_at(Place place)
{
    float x = 2 * place.x - 1, y = 2 * place.y - 1;
    return fold(pail_vec3(x, y, 1 - fabsf(x) - fabsf(y)));
}

static PailVec3 point_in_cell(int cell, float x, float y)
{
    int column = cell % SIDE, row = cell / SIDE;
    return point_at((Place){((float)column + x) / SIDE, ((float)row + y) / SIDE});
}

static float solid_angle(int cell)
{
    float distance = pail_vec3_length(point_in_cell(cell, 0.5f, 0.5f));
    return 4.0f / CELL_COUNT / (distance * distance * distance);
}

static float brightness(PailVec3 colour)
{
    return colour.x + colour.y + colour.z;
}

static float total_light(const PailVec3 *cells)
{
    double total = 0;
    for (int cell = 0; cell < CELL_COUNT; cell++)
        total += brightness(cells[cell]) * solid_angle(cell);
    return (float)total;
}

/* Each lookup spans two cells, so that a sun smaller than one counts in full wherever it falls. */
static void read_row(PailTextureReader *reader, const PailTexture *map, int row, PailVec3 *cells)
{
    float at[3 * SIDE], along_u[3 * SIDE], along_v[3 * SIDE], colours[3 * SIDE];
    int32_t active[SIDE];
    for (int i = 0; i < SIDE; i++) {
        int cell = row * SIDE + i;
        PailVec3 centre = pail_vec3_normalize(point_in_cell(cell, 0.5f, 0.5f));
        /* No cell's centre is on an axis. */
        PailVec3 across = pail_vec3_scale(pail_vec3_normalize(pail_vec3(-centre.y, centre.x, 0)),
                                          2 * sqrtf(solid_angle(cell)));
        pail_vec3_set(at, SIDE, i, centre);
        pail_vec3_set(along_u, SIDE, i, across);
        pail_vec3_set(along_v, SIDE, i, pail_vec3_cross(centre, across));
        active[i] = -1;
    }
    PailTextureQuery query = {.stride = SIDE,
                              .active = active,
                              .at = at,
                              .along_u = along_u,
                              .along_v = along_v,
                              .channel_count = 3};
    pail_environment_lookup(reader, map, &query, colours);
    for (int i = 0; i < 3 * SIDE; i++)
        colours[i] = pail_clamp(colours[i], 0, 1e20f);
    for (int i = 0; i < SIDE; i++)
        cells[row * SIDE + i] = pail_vec3_get(colours, SIDE, i);
}

static void part_bright_from_dim(PailSky *sky)
{
    PailVec3 *dim = sky->cells[PAIL_SKY_DIM], *bright = sky->cells[PAIL_SKY_BRIGHT];
    float total = total_light(dim), level = BRIGHT_LEVEL * total / (4 * PAIL_PI);
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        if (brightness(dim[cell]) <= level)
            continue;
        bright[cell] = pail_vec3_scale(dim[cell], 1 - level / brightness(dim[cell]));
        dim[cell] = pail_vec3_scale(dim[cell], level / brightness(dim[cell]));
    }
    sky->bright_share = total > 0 ? total_light(bright) / total : 0;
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
        PailVec3 direction = pail_vec3_scale(pail_vec3_normalize(point_in_cell(cell, 0.5f, 0.5f)),
                                             solid_angle(cell) / PAIL_PI);
        PailVec3 *light = lights[i / (BLOCK * BLOCK)];
        for (int channel = 0; channel < 3; channel++)
            light[channel] = pail_vec3_add(
                light[channel], pail_vec3_scale(direction, pail_vec3_axis(sky->cells[part][cell], channel)));
    }
    pail_pool_for(MEAN_STEPS + 1, find_row_of_means, &(Convolution){lights, sky->means[part]});
    g_free(lights);
}

static void find_samples(PailSky *sky)
{
    const PailVec3 *cells = sky->cells[PAIL_SKY_BRIGHT];
    double step = (double)total_light(cells) / SAMPLE_COUNT, sum = 0;
    int sample = 0;
    for (int i = 0; i < CELL_COUNT; i++) {
        int cell = cell_in_order(i);
        sum += brightness(cells[cell]) * solid_angle(cell);
        for (; sample < SAMPLE_COUNT && (sample + 0.5) * step < sum; sample++) {
            PailVec3 point = point_in_cell(cell, pail_hash_to_unit(pail_hash(2 * sample)),
                                           pail_hash_to_unit(pail_hash(2 * sample + 1)));
            sky->samples[sample] = (PailSkySample){pail_vec3_normalize(point),
                                                   pail_vec3_scale(cells[cell], 1 / brightness(cells[cell]))};
        }
    }
}

PailSky *pail_sky_new(PailTextureReader *reader, const PailTexture *map)
{
    PailSky *sky = g_new0(PailSky, 1);
    for (int row = 0; row < SIDE; row++)
        read_row(reader, map, row, sky->cells[PAIL_SKY_DIM]);
    part_bright_from_dim(sky);
    find_means(sky, PAIL_SKY_DIM);
    find_means(sky, PAIL_SKY_BRIGHT);
    find_samples(sky);
    return sky;
}

PailVec3 pail_sky_colour(const PailSky *sky, PailSkyPart part, PailVec3 direction)
{
    Place place = place_of(direction);
    return sky->cells[part][(int)(place.y * SIDE) * SIDE + (int)(place.x * SIDE)];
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
    return sky->bright_share;
}

PailSkySample pail_sky_sample(const PailSky *sky, float place)
{
    return sky->samples[(int)pail_clamp(place * SAMPLE_COUNT, 0, SAMPLE_COUNT - 1)];
}
