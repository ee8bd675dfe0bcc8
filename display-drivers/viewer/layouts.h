/* The structs of renderer.h, for codec.h. A pointer that is added to one of them needs a line in layouts.c.
 */
#pragma once

#include <pail/renderer.h>

#include "codec.h"

/* A summary does not say how many tags its costs have. */
typedef struct {
    PailFrameSummary summary;
    gint64 pixel_count; /* of the frame's crop */
} PailFrameEnd;

extern const PailLayout pail_diagnostic_layout; /* PailDiagnostic */
extern const PailLayout pail_frame_layout;      /* PailFrameInfo, less its `driver_folders` */
extern const PailLayout pail_record_layout;     /* PailBucketRecord */
extern const PailLayout pail_strip_layout;      /* PailStrip */
extern const PailLayout pail_frame_end_layout;  /* PailFrameEnd */
extern const PailLayout pail_inspection_layout; /* PailInspection */
extern const PailLayout pail_pixel_layout;      /* PailPixelDetail */
extern const PailLayout pail_light_layout;      /* PailLightInfo */
extern const PailLayout pail_object_layout;     /* PailObjectInfo */
extern const PailLayout pail_text_layout;       /* const char * */
