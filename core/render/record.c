#include "render/record.h"

static void copy_occlusion(PailTileRecord *record, const PailTiling *tiling, const PailHider *hider)
{
    const PailOcclusionTree *tree = &hider->tile->occlusion;
    float *depths = record->depths;
    for (int i = 0; i < tree->level_count; i++) {
        int level = tree->level_count - 1 - i;
        const PailOcclusionNodes *nodes = &tree->levels[level];
        int side = PAIL_OCCLUSION_LEAF_SIDE << level;
        PailArea size = pail_tiling_area(tiling, (PailRect){0, 0, side, side});
        record->levels[i] =
            (PailOcclusionLevel){nodes->columns, nodes->rows, size.x1, size.y1, depths, nodes->queries};
        for (int node = 0; node < nodes->columns * nodes->rows; node++)
            *depths++ = nodes->depths[node] < hider->frame->camera.far_clip ? nodes->depths[node] : INFINITY;
    }
    for (int i = 0; i < hider->culled_count; i++)
        record->culled[i] = pail_tiling_area(tiling, hider->culled[i]);
    record->bucket.occlusion_level_count = tree->level_count;
    record->bucket.culled_count = hider->culled_count;
}

PailTileRecord *pail_tile_record_new(const PailTiling *tiling, int bucket, const PailHider *hider)
{
    const PailOcclusionTree *tree = hider ? &hider->tile->occlusion : NULL;
    size_t node_count = 0;
    for (int level = 0; tree && level < tree->level_count; level++)
        node_count += tree->levels[level].columns * tree->levels[level].rows;
    PailTileRecord *record = g_malloc(sizeof *record + node_count * sizeof(float));
    record->bucket = (PailBucketRecord){
        .size = sizeof record->bucket,
        .index = tiling->rank[bucket],
        .rect = pail_tiling_bucket(tiling, bucket),
        .sampled = pail_tiling_area(tiling, pail_tiling_tile(tiling, bucket)),
        .occlusion_levels = record->levels,
        .culled = record->culled,
    };
    record->tally = (PailWorkerStats){0};
    if (hider)
        copy_occlusion(record, tiling, hider);
    return record;
}

void pail_tile_record_inherit(PailTileRecord *record, const PailTileRecord *first)
{
    record->bucket.occlusion_levels = first->levels;
    record->bucket.occlusion_level_count = first->bucket.occlusion_level_count;
    record->bucket.culled = first->culled;
    record->bucket.culled_count = first->bucket.culled_count;
    for (int counter = 0; counter < PAIL_COUNTER_COUNT; counter++)
        if (record->tally.counts[counter] == 0)
            record->tally.counts[counter] = first->tally.counts[counter];
}

PailBucketRecord pail_bucket_record_copy(const PailBucketRecord *record, PailArena *arena)
{
    PailBucketRecord copy = *record;
    copy.counters = pail_arena_copy(arena, record->counters, sizeof(PailCounter) * record->counter_count);
    copy.strips_taken =
        pail_arena_copy(arena, record->strips_taken, sizeof(PailStrip) * record->strips_taken_count);
    copy.culled = pail_arena_copy(arena, record->culled, sizeof(PailArea) * record->culled_count);
    PailOcclusionLevel *levels =
        pail_arena_copy(arena, record->occlusion_levels, sizeof *levels * record->occlusion_level_count);
    for (int i = 0; i < record->occlusion_level_count; i++)
        levels[i].depths =
            pail_arena_copy(arena, levels[i].depths, sizeof(float) * levels[i].columns * levels[i].rows);
    copy.occlusion_levels = levels;
    return copy;
}

void pail_tally_transfer(PailWorkerStats *sum, PailWorkerStats *part)
{
    for (int stage = 0; stage < PAIL_STAGE_COUNT; stage++)
        sum->seconds[stage] += part->seconds[stage];
    sum->filter_seconds += part->filter_seconds;
    for (int counter = 0; counter < PAIL_COUNTER_COUNT; counter++)
        sum->counts[counter] += part->counts[counter];
    sum->rays.count += part->rays.count;
    sum->rays.box_tests += part->rays.box_tests;
    sum->rays.primitive_tests += part->rays.primitive_tests;
    sum->rays.hits += part->rays.hits;
    sum->rays.cached += part->rays.cached;
    sum->rays.lanes += part->rays.lanes;
    sum->rays.lanes_used += part->rays.lanes_used;
    sum->rays.shapes_built += part->rays.shapes_built;
    sum->rays.top_levels_built += part->rays.top_levels_built;
    sum->rays.build_seconds += part->rays.build_seconds;
    sum->rays.seconds += part->rays.seconds;
    *part = (PailWorkerStats){0};
}

void pail_tally_describe(const PailWorkerStats *tally, double seconds[PAIL_STAGE_COUNT],
                         PailCounter counters[PAIL_TALLY_COUNTERS])
{
    /* Rays are traced from within shaders, so their time was first charged to shading. */
    memcpy(seconds, tally->seconds, sizeof tally->seconds);
    seconds[PAIL_STAGE_TRACE] = MIN(tally->rays.seconds, seconds[PAIL_STAGE_SHADE]);
    seconds[PAIL_STAGE_SHADE] -= seconds[PAIL_STAGE_TRACE];

#define DESCRIBE(name, key) *counters++ = (PailCounter){key, (double)tally->counts[PAIL_COUNT_##name]};
    PAIL_COUNTERS(DESCRIBE)
#undef DESCRIBE
    *counters++ = (PailCounter){"filter_seconds", tally->filter_seconds};
    *counters++ = (PailCounter){"rays.count", (double)tally->rays.count};
    *counters++ = (PailCounter){"rays.box_tests", (double)tally->rays.box_tests};
    *counters++ = (PailCounter){"rays.primitive_tests", (double)tally->rays.primitive_tests};
    *counters++ = (PailCounter){"rays.hits", (double)tally->rays.hits};
    *counters++ = (PailCounter){"rays.cached", (double)tally->rays.cached};
    *counters++ =
        (PailCounter){"rays.lane_share", (double)tally->rays.lanes_used / (double)MAX(tally->rays.lanes, 1)};
    *counters++ = (PailCounter){"rays.shapes_built", (double)tally->rays.shapes_built};
    *counters++ = (PailCounter){"rays.top_levels_built", (double)tally->rays.top_levels_built};
    *counters = (PailCounter){"rays.build_seconds", tally->rays.build_seconds};
}

/* Camera rays lie on no grid, so their count is told as the two factors that are nearest to a square. */
static void describe_camera_rays(PailFrameInfo *info, int samples)
{
    info->y_samples = (int)sqrt(samples);
    while (samples % info->y_samples != 0)
        info->y_samples--;
    info->x_samples = samples / info->y_samples;
}

PailFrameInfo pail_frame_describe(const PailFrame *frame)
{
    const PailCamera *camera = &frame->camera;
    const PailOptions *options = &frame->options;
    PailFrameInfo info = {
        .size = sizeof info,
        .number = frame->number,
        .width = camera->width,
        .height = camera->height,
        .pixel_aspect = camera->pixel_aspect,
        .crop = options->crop,
        .channel_names = options->channel_names,
        .channel_count = options->channel_count,
        .displays = options->displays,
        .display_count = options->display_count,
        .driver_folders = options->driver_folders,
        .depth_only = options->depth_only,
        .gamma = options->gamma,
        .near_clip = camera->near_clip,
        .far_clip = camera->far_clip,
        .x_samples = options->x_samples,
        .y_samples = options->y_samples,
        .filter_width = options->filter_width,
        .filter_height = options->filter_height,
    };
    if (options->hider == PAIL_HIDER_RAYTRACE)
        describe_camera_rays(&info, options->integrator.samples);
    /* Whatever the screen window, the image spans -1 to 1: that is what a shadow map's reader expects. */
    const PailMatrix ndc_to_screen = {{{2, 0, 0, 0}, {0, -2, 0, 0}, {0, 0, 1, 0}, {-1, 1, 0, 1}}};
    PailMatrix camera_to_screen = pail_matrix_multiply(&camera->camera_to_ndc, &ndc_to_screen);
    PailMatrix world_to_screen = pail_matrix_multiply(&camera->world_to_camera, &camera_to_screen);
    memcpy(info.world_to_camera, &camera->world_to_camera, sizeof info.world_to_camera);
    memcpy(info.world_to_screen, &world_to_screen, sizeof info.world_to_screen);
    return info;
}
