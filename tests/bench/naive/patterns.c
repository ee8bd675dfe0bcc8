/* Placing a frame's samples from patterns that are built once, against jittering each tile anew. */
#include "contest.h"
#include "hider/samples.h"

enum { WIDTH = 1280, HEIGHT = 720, SAMPLES = 4, TILE = 32 * SAMPLES };

typedef struct {
    float x[TILE * TILE], y[TILE * TILE], depth[TILE * TILE];
    int32_t triangle[TILE * TILE];
} Tile;

static const PailView VIEW = {.far = 100, .x_samples = SAMPLES, .y_samples = SAMPLES};

static void place_from_patterns(G_GNUC_UNUSED void *state)
{
    g_autoptr(PailPatterns) patterns =
        pail_patterns_new(&(PailPatternSettings){.x_samples = SAMPLES, .y_samples = SAMPLES, .jitter = true});
    g_autoptr(PailSampleTile) tile = pail_sample_tile_new(&VIEW, patterns);
    for (int y = 0; y < HEIGHT * SAMPLES; y += TILE)
        for (int x = 0; x < WIDTH * SAMPLES; x += TILE) {
            pail_sample_tile_reset(tile, (PailRect){x, y, x + TILE, MIN(y + TILE, HEIGHT * SAMPLES)});
            /* As when a grid comes. */
            pail_sample_tile_place(tile);
            tile->is_clear = false;
        }
}

/* Each sample of a line of cells takes another slice of it. One hash both shuffles and jitters. */
static void jitter_line(float *positions, int step, int line, uint32_t *seed)
{
    for (int i = 0; i < SAMPLES; i++) {
        uint32_t bits = pail_hash((*seed)++);
        int other = (int)((bits & 0xff) * (i + 1) >> 8);
        positions[i * step] = positions[other * step];
        positions[other * step] = line + (i + pail_hash_to_unit(bits)) / SAMPLES;
    }
}

static void jitter_tile(Tile *tile, PailRect cells)
{
    for (int y = cells.y0; y < cells.y1; y += SAMPLES) {
        for (int x = cells.x0; x < cells.x1; x += SAMPLES) {
            uint32_t seed = pail_hash_pair(x, y);
            int corner = (y - cells.y0) * TILE + x - cells.x0;
            for (int line = 0; line < SAMPLES; line++) {
                jitter_line(tile->x + corner + line, TILE, x + line, &seed);
                jitter_line(tile->y + corner + line * TILE, 1, y + line, &seed);
            }
        }
    }
    for (int sample = 0; sample < TILE * pail_rect_height(cells); sample++) {
        tile->depth[sample] = VIEW.far;
        tile->triangle[sample] = PAIL_NO_TRIANGLE;
    }
}

static void place_anew(void *tile)
{
    for (int y = 0; y < HEIGHT * SAMPLES; y += TILE)
        for (int x = 0; x < WIDTH * SAMPLES; x += TILE)
            jitter_tile(tile, (PailRect){x, y, x + TILE, MIN(y + TILE, HEIGHT * SAMPLES)});
}

void contest_patterns(void)
{
    g_autofree Tile *tile = g_new0(Tile, 1);
    contest_run(&(Contest){"Patterns built once, not for each tile", "ms to place 1280×720×4×4 samples", 1e3,
                           place_anew, place_from_patterns, tile});
}
