/* A parametric surface over the unit square, and the regions that it is split into.
 *
 * How a side of a region is divided depends on that side alone: it is halved until it needs few enough steps,
 * and then its vertices are settled for good. Whatever later lies on either side of it, in this surface or
 * the next, snaps its border points to those vertices, so no crack can open, even under displacement.
 *
 *     o-----o-----o-----o     a settled side of three steps
 *     |\    |    /|    /|
 *     +-+---+---+-+---+-+     the next row of a finer lattice
 *
 * A split across a settled side starts from its nearest vertex, so a region's corner may lie a little way off
 * the corner of its domain. */
#pragma once

#include "geometry/net.h"
#include "geometry/primvars.h"

typedef struct PailSurface PailSurface;

typedef struct {
    double at[2];
} PailUV;

typedef enum {
    PAIL_SIDE_OPEN,    /* to be measured */
    PAIL_SIDE_HALVED,  /* the neighbour sees it as two sides */
    PAIL_SIDE_SETTLED, /* the division gives its vertices, and may reach beyond the region */
    PAIL_SIDE_POLE,    /* of no length, so any vertices will do */
    PAIL_SIDE_FREE,    /* straight and never displaced, so any vertices will do */
} PailSideState;

typedef struct {
    PailSideState state;
    PailDivision division;
    PailUV ends[2]; /* where its first and last vertices really are */
} PailSide;

typedef struct {
    PailPiece piece;
    const PailSurface *surface;
    PailDomain domain;
    PailSide sides[2][2]; /* [the axis that it runs along][at the start or the end of the other axis] */
    bool is_trimmed;      /* a trim curve may cross it */
} PailRegion;

/* Primvars are fetched up to three components at a time, from `component` on. */
typedef struct {
    /* The values at (0, 0), (1, 0), (0, 1) and (1, 1) of a primvar that is neither constant nor uniform. */
    void (*corners)(const PailSurface *surface, const PailValue *primvar, int component,
                    PailDouble4 values[4]);
    /* The control points of a vertex primvar, to take the place of those in the surface's net; the caller
     * frees them. NULL where vertex primvars are bilinear. */
    PailDouble4 *(*vertex_points)(const PailSurface *surface, const PailValue *primvar, int component);
    /* As in PailGridSource, given the channels of the surface's own parameters. May be NULL. */
    void (*weld)(const PailSurface *surface, const PailGrid *grid, const float *uvs, float *normals);
    void (*clear)(PailSurface *surface); /* may be NULL */
    bool st_from_position;               /* as for polygons */
} PailSurfaceClass;

/* Each kind of surface is a struct that begins with this. */
struct PailSurface {
    PailRegion whole;
    const PailSurfaceClass *class;
    PailNet *nets;       /* in camera space, one for each pose */
    PailDouble4 *points; /* of those, one net after the other */
    int point_count;     /* of one */
    int uniform_index;
    /* The shader's u and v are origin + extent * parameter. First v's parameter t is bent to
     * t + bend * t * (t - 1), so that a paraboloid can be diced evenly. */
    double origin[2], extent[2], bend;
    const struct PailTrimLoops *trim; /* or NULL */
};

/* A surface of `size` bytes with `point_count` points in each pose's net, for the caller to fill in. */
void *pail_surface_alloc(size_t size, const PailSurfaceClass *class, const PailPrimitive *primitive,
                         uint64_t key, int point_count);

static inline PailDouble4 *pail_surface_points(PailSurface *surface, int pose)
{
    return surface->points + pose * surface->point_count;
}

/* Bounds the surface and returns it as a piece; or frees it and returns NULL if all is trimmed away. */
PailPiece *pail_surface_finish(PailSurface *surface);

/* Toward the horizon, both directions of a floor run along the horizon, and micropolygons whose edges are a
 * pixel long have hardly any area. Such a surface takes longer steps there. */
static inline bool pail_surface_takes_slack(const PailSurface *surface)
{
    return surface->nets[0].axes[0].order == 2 && surface->nets[0].axes[1].order == 2 &&
           surface->whole.piece.primitive->displacement_radius == 0;
}

/* The number of the settled side's vertex that is nearest to parameter `t`. */
static inline int pail_side_nearest(const PailSide *side, double t)
{
    return (int)((t - side->division.from) / (side->division.to - side->division.from) *
                     side->division.steps +
                 0.5);
}

/* The vertex that stands for parameter `t` on the region's side `end` along `axis`. */
PailUV pail_region_vertex(const PailRegion *region, int axis, int end, double t);

static inline PailDouble4 pail_primvar_load(const PailValue *primvar, int element, int component)
{
    int width = pail_value_width(primvar);
    const float *from = primvar->floats + (size_t)width * MIN(element, primvar->count - 1) + component;
    int left = width - component;
    return (PailDouble4){from[0], left > 1 ? from[1] : 0, left > 2 ? from[2] : 0, 1};
}

/* pail_pose_control_point() as a point of a net. */
static inline PailDouble4 pail_pose_load(const PailPose *pose, int index)
{
    float point[4];
    pail_pose_control_point(pose, index, point);
    return (PailDouble4){point[0], point[1], point[2], point[3]};
}

static inline bool pail_shape_is_rational(const PailShape *shape)
{
    return shape->position && shape->position->type == PAIL_TYPE_HPOINT;
}

static inline bool pail_pose_is_rational(const PailPose *pose)
{
    return pail_shape_is_rational(pose->shape) || !pail_matrix_is_affine(&pose->object_to_camera);
}

/* Widens a bound of pail_pose_point()s, which are rounded, to hold the nets made of those control points. */
PailBound pail_bound_widen(PailBound bound);
