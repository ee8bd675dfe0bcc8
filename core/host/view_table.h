/* A view transform that another program has baked, by showing a picture of all colours through it. It is a
 * 16-bit RGB TIFF, N wide and N*N high. Red steps along a row, green down the rows, and blue once in N rows.
 */
#pragma once

#include <glib.h>
#include <math.h>

typedef struct PailViewTable PailViewTable;

/* A table lasts as long as the process, and is found by its path even after its file has gone: a viewer keeps
 * pictures for longer than an importer keeps their scenes. */
const PailViewTable *pail_view_table_open(const char *path, GError **error);

/* Where an amount of light lies along an axis, from 0 to 1: the steps are even in stops from about 2^-10 to
 * 2^12, and reach black. */
static inline double pail_view_table_place(double light)
{
    return fmin(log2(1024 * light + 1) / 22, 1);
}

/* Turns three places into the colour there. */
void pail_view_table_look_up(const PailViewTable *table, float color[3]);
