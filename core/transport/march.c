/* See march.h. Marches advance together in rounds, a few steps each, so that the shader's grids are full and
 * little is shaded beyond the end of a march. */
#include "transport/march.h"

#include "base/hash.h"
#include "shading/worker.h"
#include "trace/motion.h"
#include "transport/majorant_grid.h"
#include "transport/sobol.h"

#include <stdlib.h>

enum { STEPS_IN_ROUND = 4 };

/* A ray that only touches a medium, or crosses a thin layer of it, still takes about so many steps. */
#define FEWEST_STEPS 4.0f

typedef struct Marcher Marcher;

/* One medium of one march. */
typedef struct {
    const PailMedium *medium;
    const Marcher *marcher;
    PailVec3 origin, direction; /* as the medium stands at shutter open */
    PailMajorantRay cells;
    const PailMediumValue *values; /* of this round's steps that are not empty */
} MarchedMedium;

struct Marcher {
    int index;
    MarchedMedium *tracks;
    int track_count;
    float time, jitter, least_rate;
    float at, end;
    float cell_exit, step_length; /* of the cell in which it is */
    int steps_left;
    /* This round's. */
    PailStep steps[STEPS_IN_ROUND + 1];
    int step_count;
    float places[STEPS_IN_ROUND];
    int place_count;
};

void pail_marches_draw(const PailMediaRays *rays, PailMarch *marches, int count)
{
    for (int done = 0; done < count; done += PAIL_LANES) {
        PailMarch *first = marches + done;
        int lanes = MIN(count - done, PAIL_LANES);
        PailWideBits keys = {0};
        PailWideInt samples = {0};
        for (int lane = 0; lane < lanes; lane++) {
            keys[lane] = pail_hash_pair(rays->keys[first[lane].ray], first[lane].number);
            samples[lane] = rays->samples[first[lane].ray];
        }
        PailSobolPoint point = pail_sobol_point(keys, rays->salt, samples);
        for (int lane = 0; lane < lanes; lane++) {
            first[lane].jitter = point.u[lane];
            first[lane].roulette = point.v[lane];
        }
    }
}

static MarchedMedium begin_track(const PailMediaRays *rays, int ray, const PailMedium *medium,
                                 const Marcher *marcher)
{
    const PailRayBatch *batch = &rays->batch;
    PailShadingWorker *worker = rays->service->worker;
    MarchedMedium track = {medium, marcher, pail_vec3_get(batch->origin, batch->stride, ray),
                           .direction = pail_vec3_get(batch->direction, batch->stride, ray)};
    if (medium->primitive->pose_count > 1 && pail_motion_transforms(medium->primitive)) {
        PailMatrix moved =
            pail_motion_matrix(&worker->shading->settings.frame->camera, medium->primitive, marcher->time);
        pail_matrix_invert(&moved, &moved);
        PailMatrix to_rest = pail_matrix_multiply(&moved, &medium->primitive->poses[0].object_to_camera);
        track.origin = pail_matrix_point(&to_rest, track.origin);
        track.direction = pail_matrix_vector(&to_rest, track.direction);
    }
    track.cells.grid = medium->majorants;
    track.cells.worker = worker;
    pail_majorant_ray_begin(&track.cells, track.origin, track.direction, marcher->at);
    return track;
}

/* ---- Steps */

/* The overlap of the cells in which its media are. */
static PailMajorantCell find_cell(const Marcher *marcher)
{
    PailMajorantCell overlap = {marcher->end, 0};
    for (int i = 0; i < marcher->track_count; i++) {
        PailMajorantCell cell = pail_majorant_ray_advance(&marcher->tracks[i].cells, marcher->at);
        overlap = (PailMajorantCell){pail_min(cell.exit, overlap.exit), pail_max(cell.rate, overlap.rate)};
    }
    return overlap;
}

/* Goes on to the next cell that is not empty, or to the end. The way there is one step. */
static void skip_empty_cells(Marcher *marcher)
{
    enum { MOST_STEPS_IN_CELL = 1024 };
    float start = marcher->at;
    while (marcher->at < marcher->end) {
        PailMajorantCell cell = find_cell(marcher);
        if (cell.rate > 0) {
            float length = cell.exit - marcher->at, rate = pail_max(cell.rate, marcher->least_rate);
            marcher->steps_left = (int)pail_clamp(length * rate + 0.75f, 1, MOST_STEPS_IN_CELL);
            marcher->step_length = length / (float)marcher->steps_left;
            marcher->cell_exit = cell.exit;
            break;
        }
        marcher->at = cell.exit;
    }
    if (marcher->at > start)
        marcher->steps[marcher->step_count++] = (PailStep){.start = start, .length = marcher->at - start};
}

static void plan_round(Marcher *marcher)
{
    marcher->step_count = marcher->place_count = 0;
    while (marcher->step_count < STEPS_IN_ROUND) {
        if (marcher->steps_left == 0)
            skip_empty_cells(marcher);
        if (marcher->steps_left == 0)
            return;
        marcher->steps[marcher->step_count++] =
            (PailStep){marcher->at, marcher->step_length, .part_count = marcher->track_count};
        pail_assert(marcher->step_count <= (int)G_N_ELEMENTS(marcher->steps) &&
                    marcher->place_count < STEPS_IN_ROUND);
        marcher->places[marcher->place_count++] = marcher->at + marcher->jitter * marcher->step_length;
        marcher->at = marcher->cell_exit - (float)--marcher->steps_left * marcher->step_length;
    }
}

/* ---- Shading */

typedef struct {
    float *position, *time;
    PailMediumValue *values; /* for all of a round's points */
    bool only_attenuates;
} Room;

/* Runs one medium's shader for as many of `tracks` as fit. Returns their number. */
static int shade_tracks(PailShadingWorker *worker, MarchedMedium *const *tracks, int count, Room *room)
{
    PailMediumPoints points = {
        .position = room->position, .time = room->time, .only_attenuates = room->only_attenuates};
    int taken = 0;
    for (; taken < count && tracks[taken]->medium == tracks[0]->medium &&
           points.count + tracks[taken]->marcher->place_count <= PAIL_GRID_MAX_POINTS;
         taken++)
        points.count += tracks[taken]->marcher->place_count;
    if (points.count == 0)
        return taken;
    points.stride = pail_wide_pad(points.count);
    int point = 0;
    PailVec3 position = {0};
    for (int i = 0; i < taken; i++) {
        MarchedMedium *track = tracks[i];
        track->values = room->values + point;
        for (int place = 0; place < track->marcher->place_count; place++, point++) {
            position = pail_vec3_add(track->origin,
                                     pail_vec3_scale(track->direction, track->marcher->places[place]));
            pail_vec3_set(room->position, points.stride, point, position);
            room->time[point] = track->marcher->time;
        }
    }
    for (; point < points.stride; point++) {
        pail_vec3_set(room->position, points.stride, point, position);
        room->time[point] = room->time[point - 1];
    }
    pail_shade_medium(worker, tracks[0]->medium->primitive, &points, room->values);
    room->values += points.count;
    return taken;
}

/* `parts` has room for those of a round. */
static void gather_parts(Marcher *marcher, PailStepPart *parts)
{
    for (int i = 0, place = 0; i < marcher->step_count; i++) {
        PailStep *step = &marcher->steps[i];
        step->parts = parts;
        for (int part = 0; part < step->part_count; part++)
            *parts++ = (PailStepPart){marcher->tracks[part].medium, &marcher->tracks[part].values[place]};
        place += step->part_count > 0;
    }
}

static int compare_media(const void *first, const void *second)
{
    uintptr_t a = (uintptr_t)(*(MarchedMedium *const *)first)->medium,
              b = (uintptr_t)(*(MarchedMedium *const *)second)->medium;
    return (a > b) - (a < b);
}

/* ---- Rounds */

typedef struct {
    Marcher **marchers;
    MarchedMedium **tracks; /* by medium */
    int marcher_count, track_count;
} Running;

static Running begin_marches(const PailMediaRays *rays, const PailMarch *marches, int count)
{
    PailArena *scratch = rays->service->scratch;
    Running running = {.marchers = pail_arena_array(scratch, Marcher *, count), .marcher_count = count};
    for (int i = 0; i < count; i++)
        running.track_count += marches[i].medium_count;
    running.tracks = pail_arena_array(scratch, MarchedMedium *, running.track_count);
    Marcher *marchers = pail_arena_array(scratch, Marcher, count);
    MarchedMedium *tracks = pail_arena_array(scratch, MarchedMedium, running.track_count);
    bool has_one_medium = true;
    for (int i = 0, track = 0; i < count; i++) {
        const PailMarch *march = &marches[i];
        Marcher *marcher = running.marchers[i] = &marchers[i];
        *marcher = (Marcher){i,
                             tracks + track,
                             march->medium_count,
                             .time = rays->batch.time[march->ray],
                             .jitter = march->jitter,
                             .least_rate = FEWEST_STEPS / (march->end - march->start),
                             .at = march->start,
                             .end = march->end};
        for (int medium = 0; medium < march->medium_count; medium++, track++) {
            tracks[track] = begin_track(rays, march->ray, march->media[medium], marcher);
            running.tracks[track] = &tracks[track];
            has_one_medium &= tracks[track].medium == tracks[0].medium;
        }
    }
    if (!has_one_medium)
        qsort(running.tracks, running.track_count, sizeof(MarchedMedium *), compare_media);
    return running;
}

static bool has_ended(const Marcher *marcher)
{
    return marcher->steps_left == 0 && !(marcher->at < marcher->end);
}

static void drop_ended(Running *running)
{
    Running kept = {running->marchers, running->tracks, 0, 0};
    for (int i = 0; i < running->marcher_count; i++)
        if (!has_ended(running->marchers[i]))
            kept.marchers[kept.marcher_count++] = running->marchers[i];
    for (int i = 0; i < running->track_count; i++)
        if (!has_ended(running->tracks[i]->marcher))
            kept.tracks[kept.track_count++] = running->tracks[i];
    *running = kept;
}

void pail_march(const PailMediaRays *rays, const PailMarch *marches, int count, PailStepVisitor visitor)
{
    PailArena *scratch = rays->service->scratch;
    Running running = begin_marches(rays, marches, count);
    const Room room = {pail_arena_array(scratch, float, (3 * PAIL_GRID_MAX_POINTS)),
                       pail_arena_array(scratch, float, PAIL_GRID_MAX_POINTS),
                       pail_arena_array(scratch, PailMediumValue, (running.track_count * STEPS_IN_ROUND)),
                       visitor.only_attenuates};
    PailStepPart *parts = pail_arena_array(scratch, PailStepPart, (running.track_count * STEPS_IN_ROUND));
    for (; running.marcher_count > 0; drop_ended(&running)) {
        for (int i = 0; i < running.marcher_count; i++)
            plan_round(running.marchers[i]);
        Room left = room;
        for (int first = 0; first < running.track_count;)
            first += shade_tracks(rays->service->worker, running.tracks + first, running.track_count - first,
                                  &left);
        for (int i = 0; i < running.marcher_count; i++) {
            Marcher *marcher = running.marchers[i];
            gather_parts(marcher, parts);
            if (!visitor.visit(visitor.user, marcher->index, marcher->steps, marcher->step_count)) {
                marcher->at = marcher->end;
                marcher->steps_left = 0;
            }
        }
    }
}
