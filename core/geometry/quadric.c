/* The seven quadrics, each as a profile that is swept around the z axis. */
#include "geometry/kinds.h"
#include "geometry/surface.h"

/* The curve at u = 0, as a net along v alone. */
typedef struct {
    PailAxis axis;
    PailDouble4 points[3];
    double sweep; /* degrees around z */
    double bend;  /* see PailSurface */
} Profile;

static PailAxis arc(double start, double sweep)
{
    return (PailAxis){3, true, start, CLAMP(sweep, -2 * G_PI, 2 * G_PI)};
}

static Profile line(PailDouble4 from, PailDouble4 to, double sweep)
{
    return (Profile){{.order = 2}, {from, to}, sweep, 0};
}

static Profile circle(double centre, double radius, double start, double end, double sweep)
{
    return (Profile){
        arc(start, end - start), {{radius, 0, 0, 0}, {0, 0, radius, 0}, {centre, 0, 0, 1}}, sweep, 0};
}

static double latitude(double z, double radius)
{
    return radius == 0 ? 0 : asin(CLAMP(z / radius, -1, 1));
}

/* The parameter is linear in the radius, in which a parabola is a Bézier curve; v is linear in z. */
static Profile parabola(double radius, double low, double high, double sweep)
{
    double inner = high == 0 ? 1 : sqrt(MAX(low / high, 0));
    PailDouble4 first = {radius * inner, 0, high * inner * inner, 1};
    PailDouble4 middle = {radius * (inner + 1) / 2, 0, high * inner, 1};
    return (Profile){{.order = 3}, {first, middle, {radius, 0, high, 1}}, sweep, (1 - inner) / (1 + inner)};
}

static Profile find_profile(const PailPose *pose)
{
    const double degree = G_PI / 180;
    const PailShape *next = pose->blend != 0 && pose->next_shape ? pose->next_shape : pose->shape;
    double a[7];
    for (int i = 0; i < 7; i++)
        a[i] = pose->shape->quadric[i] + ((double)next->quadric[i] - pose->shape->quadric[i]) * pose->blend;

    switch (pose->shape->kind) {
    case PAIL_SHAPE_SPHERE:
        return circle(0, a[0], latitude(a[1], a[0]), latitude(a[2], a[0]), a[3]);
    case PAIL_SHAPE_CONE:
        return line((PailDouble4){a[1], 0, 0, 1}, (PailDouble4){0, 0, a[0], 1}, a[2]);
    case PAIL_SHAPE_CYLINDER:
        return line((PailDouble4){a[0], 0, a[1], 1}, (PailDouble4){a[0], 0, a[2], 1}, a[3]);
    case PAIL_SHAPE_HYPERBOLOID:
        return line((PailDouble4){a[0], a[1], a[2], 1}, (PailDouble4){a[3], a[4], a[5], 1}, a[6]);
    case PAIL_SHAPE_PARABOLOID:
        return parabola(a[0], a[1], a[2], a[3]);
    case PAIL_SHAPE_DISK:
        return line((PailDouble4){a[1], 0, a[0], 1}, (PailDouble4){0, 0, a[0], 1}, a[2]);
    default:
        return circle(a[0], a[1], a[2] * degree, a[3] * degree, a[4]);
    }
}

/* Sweeps the profile into a net in camera space, with its points in `points`. */
static PailNet revolve(const Profile *profile, const PailPose *pose, PailDouble4 points[9])
{
    for (int i = 0; i < profile->axis.order; i++) {
        PailDouble4 p = profile->points[i];
        points[3 * i] = (PailDouble4){p[0], p[1], 0, 0};
        points[3 * i + 1] = (PailDouble4){-p[1], p[0], 0, 0};
        points[3 * i + 2] = (PailDouble4){0, 0, p[2], p[3]};
    }
    pail_net_transform(points, 3 * profile->axis.order, &pose->object_to_camera);
    return (PailNet){
        .axes = {arc(0, profile->sweep * (G_PI / 180)), profile->axis},
        .width = 3,
        .rational = pail_pose_is_rational(pose),
        .points = points,
    };
}

PailBound pail_quadric_bound(G_GNUC_UNUSED PailShapeCache *shapes, const PailPrimitive *primitive)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int pose = 0; pose < primitive->pose_count; pose++) {
        PailDouble4 points[9];
        Profile profile = find_profile(&primitive->poses[pose]);
        PailNet net = revolve(&profile, &primitive->poses[pose], points);
        bound = pail_bound_union(bound, pail_net_bound(&net, &PAIL_WHOLE_DOMAIN));
    }
    return bound;
}

static void corners(const PailSurface *surface G_GNUC_UNUSED, const PailValue *primvar, int component,
                    PailDouble4 values[4])
{
    for (int i = 0; i < 4; i++)
        values[i] = pail_primvar_load(primvar, i, component);
}

static const PailSurfaceClass quadric_class = {.corners = corners};

PailPiece *pail_quadric_piece_new(const PailDicer *dicer G_GNUC_UNUSED, const PailPrimitive *primitive,
                                  PailArena *scratch G_GNUC_UNUSED)
{
    PailSurface *surface = pail_surface_alloc(sizeof *surface, &quadric_class, primitive, primitive->key, 9);
    for (int pose = 0; pose < primitive->pose_count; pose++) {
        Profile profile = find_profile(&primitive->poses[pose]);
        surface->nets[pose] = revolve(&profile, &primitive->poses[pose], pail_surface_points(surface, pose));
        if (pose == 0)
            surface->bend = profile.bend;
    }
    return pail_surface_finish(surface);
}
