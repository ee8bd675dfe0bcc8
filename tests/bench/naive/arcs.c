/* The rotation recurrence against a library call for each angle. */
#include "contest.h"

/* The recurrence is private to its kernel, so this file is one more build of that, for the baseline. */
#define PAIL_ISA contest
#include "geometry/net_kernel.c" /* NOLINT(bugprone-suspicious-include) */

typedef struct {
    PailAxis axis;
    PailDivision run;
    Weights naive, pail;
} Arc;

static void turn_by_recurrence(void *state)
{
    Arc *arc = state;
    arc_weights(&arc->axis, arc->run, &arc->pail, NULL);
}

static void turn_by_calls(void *state)
{
    Arc *arc = state;
    double step = pail_division_step(arc->run);
    for (int i = 0; i <= arc->run.steps; i++) {
        double angle = arc->axis.start + arc->axis.sweep * (arc->run.from + i * step);
        arc->naive.of[0][i] = cos(angle);
        arc->naive.of[1][i] = sin(angle);
    }
}

static double largest_error(const Arc *arc, const Weights *weights)
{
    long double largest = 0;
    for (int i = 0; i <= arc->run.steps; i++) {
        long double angle = arc->axis.start + (long double)arc->axis.sweep * i / arc->run.steps;
        largest = fmaxl(largest, hypotl(weights->of[0][i] - cosl(angle), weights->of[1][i] - sinl(angle)));
    }
    return (double)largest;
}

void contest_arcs(void)
{
    const char *name = "Sine and cosine by recurrence, not by calls";
    Arc arc = {.axis = {3, true, 0.3, 1}, .run = {0, 1, 16}};
    contest_run(&(Contest){name, "ns for the 17 angles of a grid's side", 1e9, turn_by_calls,
                           turn_by_recurrence, &arc});

    double naive = 0, pail = 0;
    for (int degrees = 1; degrees <= 360; degrees++) {
        for (int steps = 1; steps <= PAIL_DIVISION_MAX_STEPS; steps++) {
            arc.axis.sweep = degrees * G_PI / 180;
            arc.run.steps = steps;
            turn_by_calls(&arc);
            turn_by_recurrence(&arc);
            naive = fmax(naive, largest_error(&arc, &arc.naive));
            pail = fmax(pail, largest_error(&arc, &arc.pail));
        }
    }
    contest_report(name, "worst drift on a unit circle; a float's step is 6e-08", naive, pail);
}
