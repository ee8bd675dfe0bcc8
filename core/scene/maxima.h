/* How much a scene may ask for. docs/limits.md states the same figures. */
#pragma once

enum {
    PAIL_MAX_RESOLUTION = 65536,
    PAIL_MAX_PIXELS = 1 << 28,
    PAIL_MAX_PIXEL_SAMPLES = 64, /* along each axis */
    PAIL_MAX_FILTER_WIDTH = 32,
    PAIL_MAX_DISPLAYS = 64,
    PAIL_MAX_CHANNELS = 128,
    PAIL_MAX_COLOR_SAMPLES = 32,
    PAIL_MAX_CLIPPING_PLANES = 64,
    PAIL_MAX_RAY_DEPTH = 32,
    PAIL_MAX_BLOCK_DEPTH = 10000,
    PAIL_MAX_SOLID_DEPTH = 1000,
    PAIL_MAX_ARCHIVE_DEPTH = 64, /* and of objects, and of procedurals */
    PAIL_MAX_ARCHIVE_READS = 2000000,
    PAIL_MAX_OBJECT_REQUESTS = 10000000, /* with those of the objects inside it */
    PAIL_MAX_PRIMITIVES = 10000000,
    PAIL_MAX_LIGHTS = 10000,
    PAIL_MAX_NAMED_VALUES = 1000, /* options, attributes, or parameters of one request */
    PAIL_MAX_MOTION_TIMES = 64,
    PAIL_MAX_MOTION_DEPTH = 256,
    PAIL_MAX_POSES = 65,
    PAIL_MAX_INTEGER = 1 << 24, /* counts and indices: every integer up to this is a float */
    PAIL_MAX_NURBS_ORDER = 16,
};

#define PAIL_MIN_SHADING_RATE 0.001f
#define PAIL_MIN_NEAR_CLIP 1e-10f
