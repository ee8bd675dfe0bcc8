/* Points, directions and colours as three floats. */
#pragma once

#include <math.h>

#define PAIL_PI 3.14159265358979323846f

typedef struct {
    float x, y, z;
} PailVec3;

/* One instruction each, unlike fminf and fmaxf. With a NaN they give `b`. */
static inline float pail_min(float a, float b)
{
    return a < b ? a : b;
}

static inline float pail_max(float a, float b)
{
    return a > b ? a : b;
}

/* A NaN gives `low`, so the result is always safe to convert to an index. */
static inline float pail_clamp(float x, float low, float high)
{
    return pail_min(pail_max(x, low), high);
}

static inline float pail_lerp(float a, float b, float t)
{
    return a + (b - a) * t;
}

static inline float pail_radians(float degrees)
{
    return degrees * (PAIL_PI / 180);
}

static inline PailVec3 pail_vec3(float x, float y, float z)
{
    return (PailVec3){x, y, z};
}

static inline PailVec3 pail_vec3_load(const float *xyz)
{
    return pail_vec3(xyz[0], xyz[1], xyz[2]);
}

/* Element `index` of three channels that lie `stride` floats apart. */
static inline PailVec3 pail_vec3_get(const float *channels, int stride, int index)
{
    return pail_vec3(channels[index], channels[stride + index], channels[2 * stride + index]);
}

static inline void pail_vec3_set(float *channels, int stride, int index, PailVec3 value)
{
    channels[index] = value.x;
    channels[stride + index] = value.y;
    channels[2 * stride + index] = value.z;
}

static inline void pail_vec3_accumulate(float *channels, int stride, int index, PailVec3 value)
{
    PailVec3 sum = pail_vec3_get(channels, stride, index);
    pail_vec3_set(channels, stride, index, pail_vec3(sum.x + value.x, sum.y + value.y, sum.z + value.z));
}

static inline float pail_vec3_max_component(PailVec3 a)
{
    return pail_max(pail_max(a.x, a.y), a.z);
}

static inline float pail_vec3_average(PailVec3 a)
{
    return (a.x + a.y + a.z) / 3;
}

static inline float pail_vec3_axis(PailVec3 a, int axis)
{
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline PailVec3 pail_vec3_add(PailVec3 a, PailVec3 b)
{
    return pail_vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline PailVec3 pail_vec3_sub(PailVec3 a, PailVec3 b)
{
    return pail_vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline PailVec3 pail_vec3_scale(PailVec3 a, float k)
{
    return pail_vec3(a.x * k, a.y * k, a.z * k);
}

static inline PailVec3 pail_vec3_multiply(PailVec3 a, PailVec3 b)
{
    return pail_vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline PailVec3 pail_vec3_lerp(PailVec3 a, PailVec3 b, float t)
{
    return pail_vec3(pail_lerp(a.x, b.x, t), pail_lerp(a.y, b.y, t), pail_lerp(a.z, b.z, t));
}

static inline PailVec3 pail_vec3_min(PailVec3 a, PailVec3 b)
{
    return pail_vec3(pail_min(a.x, b.x), pail_min(a.y, b.y), pail_min(a.z, b.z));
}

static inline PailVec3 pail_vec3_max(PailVec3 a, PailVec3 b)
{
    return pail_vec3(pail_max(a.x, b.x), pail_max(a.y, b.y), pail_max(a.z, b.z));
}

static inline float pail_vec3_dot(PailVec3 a, PailVec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline PailVec3 pail_vec3_cross(PailVec3 a, PailVec3 b)
{
    return pail_vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float pail_vec3_length(PailVec3 a)
{
    return sqrtf(pail_vec3_dot(a, a));
}

/* The zero vector stays as it is. */
static inline PailVec3 pail_vec3_normalize(PailVec3 a)
{
    float square = pail_vec3_dot(a, a);
    if (__builtin_expect(square > 0x1p-120f && square < INFINITY, 1))
        return pail_vec3_scale(a, 1 / sqrtf(square));
    /* The square of a cross product leaves the range of floats in a scene that is only 1e10 across, or 1e-10.
     */
    double length = sqrt((double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z);
    return length > 0 ? pail_vec3((float)(a.x / length), (float)(a.y / length), (float)(a.z / length)) : a;
}

/* Some unit vector at right angles to the unit vector `a`. */
static inline PailVec3 pail_vec3_perpendicular(PailVec3 a)
{
    return pail_vec3_normalize(
        pail_vec3_cross(a, fabsf(a.x) < 0.7f ? pail_vec3(1, 0, 0) : pail_vec3(0, 1, 0)));
}
