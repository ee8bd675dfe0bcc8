/* The samples of one pixel; of very many, the brightest. They are numbered from 0 within the pixel.
 *
 * Signals: chosen (int number), when the user has chosen one. */
#pragma once

#include <adwaita.h>

#include "model/copy.h"
#include "model/settings.h"

#define PAIL_TYPE_SAMPLE_LIST (pail_sample_list_get_type())
G_DECLARE_FINAL_TYPE(PailSampleList, pail_sample_list, PAIL, SAMPLE_LIST, GtkBox)

/* Copies what it needs. The list hides if `inspection` is NULL or has no sample in the pixel. */
void pail_sample_list_show(PailSampleList *list, const PailInspection *inspection, int x, int y,
                           const PailFrameInfo *frame, const PailViewOptions *options);
/* Shows that sample, if it is listed. At first it is the brightest. */
void pail_sample_list_choose(PailSampleList *list, int number);
