/* The samples of one pixel. */
#pragma once

#include <adwaita.h>

#include "model/copy.h"
#include "model/settings.h"

#define PAIL_TYPE_SAMPLE_LIST (pail_sample_list_get_type())
G_DECLARE_FINAL_TYPE(PailSampleList, pail_sample_list, PAIL, SAMPLE_LIST, GtkBox)

/* Copies what it needs. The list hides if `inspection` is NULL or has no sample in the pixel. */
void pail_sample_list_show(PailSampleList *list, const PailInspection *inspection, int x, int y,
                           const PailFrameInfo *frame, const PailViewOptions *options);
