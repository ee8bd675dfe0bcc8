#include "paint/path.h"

#include "model/space.h"
#include "paint/legend.h"

#include <glib/gi18n.h>

enum { MAX_VERTICES = 48 };

static const struct {
    const char *label;
    PailColor color;
} bounces[] = {
    [PAIL_BOUNCE_NONE] = {N_("The path ends"), {0.8, 0.8, 0.8}},
    [PAIL_BOUNCE_VOLUME] = {N_("Scatters in a medium"), {0.98, 0.94, 0.42}},
    [PAIL_BOUNCE_SUBSURFACE] = {N_("Scatters under the surface"), {1.0, 0.64, 0.52}},
    [PAIL_BOUNCE_DIFFUSE] = {N_("Diffuse bounce"), {0.34, 0.89, 0.54}},
    [PAIL_BOUNCE_GLOSSY] = {N_("Glossy reflection"), {0.38, 0.63, 0.92}},
    [PAIL_BOUNCE_MIRROR] = {N_("Mirror reflection"), {0.55, 0.9, 1.0}},
    [PAIL_BOUNCE_TRANSMISSION] = {N_("Transmission"), {0.86, 0.54, 0.87}},
    [PAIL_BOUNCE_PASS] = {N_("Passes straight through"), {0.8, 0.8, 0.8}},
};

static const PailColor light_color = {0.98, 0.85, 0.27}, blocked_color = {0.96, 0.38, 0.32};

static double brightness(const float color[3])
{
    return (color[0] + color[1] + color[2]) / 3;
}

static double added_by(const PailVertexDetail *vertex)
{
    return brightness(vertex->met) + brightness(vertex->emitted) + brightness(vertex->sampled);
}

/* ---- Words */

G_GNUC_PRINTF(2, 3) static void add_line(GString *text, const char *format, ...)
{
    if (text->len > 0)
        g_string_append_c(text, '\n');
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}

static const char *name_light(const char *name)
{
    return *name ? name : _("Unnamed");
}

static char *describe_vertex(const PailVertexDetail *vertex, bool is_first)
{
    GString *text = g_string_new("");
    if (!is_first)
        add_line(text, _("Throughput %.3g"), brightness(vertex->throughput));
    if (vertex->light_met)
        add_line(text, _("The ray meets “%s”: +%.3g"), name_light(vertex->light_met),
                 brightness(vertex->met));
    if (brightness(vertex->emitted) != 0)
        add_line(text, _("Emitted or cached light: %+.3g"), brightness(vertex->emitted));
    if (vertex->light_sampled && vertex->blocked)
        add_line(text, _("Samples “%s”: in shadow"), name_light(vertex->light_sampled));
    else if (vertex->light_sampled)
        add_line(text, _("Samples “%s”: +%.3g"), name_light(vertex->light_sampled),
                 brightness(vertex->sampled));
    if (vertex->object)
        add_line(text, "%s", _(bounces[vertex->bounce].label));
    return g_string_free(text, FALSE);
}

void pail_facts_add_path(GArray *facts, const PailPixelDetail *pixel, const PailPathDetail *path)
{
    double own = brightness(path->color), all = brightness(pixel->traced_color);
    pail_facts_add(facts, _("Linear color"), pail_format_color(path->color), 0);
    if (all > 0)
        pail_facts_add(facts, _("Share of all paths"), pail_format_share(own / all), own / all);
    for (int i = 0; i < path->vertex_count; i++) {
        const PailVertexDetail *vertex = &path->vertices[i];
        /* Deep foliage gives hundreds of vertices that add nothing. */
        if (i >= MAX_VERTICES && added_by(vertex) == 0)
            continue;
        g_autofree char *name = vertex->object ? pail_format_surface(vertex->object, vertex->shader)
                                               : g_strdup(_("Leaves the scene"));
        g_autofree char *label = g_strdup_printf("%d  %s", i + 1, name);
        pail_facts_add(facts, label, g_strdup_printf("%+.3g", added_by(vertex)), added_by(vertex) / own);
        pail_facts_annotate(facts, describe_vertex(vertex, i == 0));
    }
}

/* ---- Lines */

typedef struct {
    const PailFrameInfo *frame;
    cairo_t *cairo;
    PailArea picture;
} Drawing;

/* False behind the eye, and well outside the picture. What is left is convex. */
static bool project(const Drawing *drawing, PailVec3 world, double *x, double *y)
{
    const double margin = 0.1;
    PailRasterPoint raster = pail_world_to_raster(drawing->frame, world);
    double across = raster.x / drawing->frame->width, down = raster.y / drawing->frame->height;
    *x = drawing->picture.x0 + across * (drawing->picture.x1 - drawing->picture.x0);
    *y = drawing->picture.y0 + down * (drawing->picture.y1 - drawing->picture.y0);
    return raster.depth > 0 && fabs(across - 0.5) < 0.5 + margin && fabs(down - 0.5) < 0.5 + margin;
}

/* The last point from `inside` to `end` that project() accepts, by bisection. */
static PailVec3 clip_to_view(const Drawing *drawing, PailVec3 inside, PailVec3 end)
{
    double x, y;
    for (int step = 0; step < 24 && !project(drawing, end, &x, &y); step++) {
        PailVec3 middle = pail_vec3_lerp(inside, end, 0.5f);
        *(project(drawing, middle, &x, &y) ? &inside : &end) = middle;
    }
    return project(drawing, end, &x, &y) ? end : inside;
}

/* Gives where it ends in the widget. False if neither end is in sight. */
static bool draw_ray(const Drawing *drawing, const float from[3], const float to[3], PailColor color,
                     double *x, double *y)
{
    PailVec3 start = pail_vec3_load(from), end = pail_vec3_load(to);
    if (project(drawing, start, x, y))
        end = clip_to_view(drawing, start, end);
    else if (project(drawing, end, x, y))
        start = clip_to_view(drawing, end, start);
    else
        return false;
    project(drawing, start, x, y);
    cairo_move_to(drawing->cairo, *x, *y);
    project(drawing, end, x, y);
    cairo_line_to(drawing->cairo, *x, *y);
    cairo_set_source_rgba(drawing->cairo, 0, 0, 0, 0.6);
    cairo_set_line_width(drawing->cairo, 4);
    cairo_stroke_preserve(drawing->cairo);
    cairo_set_source_rgb(drawing->cairo, color.r, color.g, color.b);
    cairo_set_line_width(drawing->cairo, 2);
    cairo_stroke(drawing->cairo);
    return true;
}

/* A light is named only for the first vertex that samples it. */
static void draw_light_sample(const Drawing *drawing, const PailPathDetail *path,
                              const PailVertexDetail *vertex)
{
    const PailVertexDetail *first = path->vertices;
    while (g_strcmp0(first->light_sampled, vertex->light_sampled) != 0)
        first++;
    PailColor color = vertex->blocked ? blocked_color : light_color;
    double x, y;
    cairo_set_dash(drawing->cairo, (double[]){5, 5}, 2, 0);
    bool drawn = draw_ray(drawing, vertex->position, vertex->light_position, color, &x, &y);
    cairo_set_dash(drawing->cairo, NULL, 0, 0);
    if (drawn && first == vertex)
        pail_tag_draw(drawing->cairo, x, y, name_light(vertex->light_sampled), color);
}

/* Its number stands aside, since the first vertex is the pixel that the user is looking at. */
static void draw_vertex(const Drawing *drawing, const PailPathDetail *path, int index)
{
    const PailVertexDetail *vertex = &path->vertices[index];
    PailVec3 position = pail_vec3_load(vertex->position);
    double x, y;
    if (index > 0 && project(drawing, pail_vec3_load(vertex[-1].position), &x, &y))
        position = clip_to_view(drawing, pail_vec3_load(vertex[-1].position), position);
    if (!project(drawing, position, &x, &y))
        return;
    bool gives_most = added_by(vertex) > brightness(path->color) / 2;
    g_autofree char *text = gives_most ? g_strdup_printf("%d  %+.3g", index + 1, added_by(vertex))
                                       : g_strdup_printf("%d", index + 1);
    pail_tag_draw(drawing->cairo, x, y - 14, text, gives_most ? light_color : (PailColor){1, 1, 1});
}

void pail_path_draw(const PailPathDetail *path, const PailFrameInfo *frame, cairo_t *cairo, PailArea picture)
{
    const Drawing drawing = {frame, cairo, picture};
    const int count = MIN(path->vertex_count, MAX_VERTICES);
    double x, y;
    for (int i = count; i-- > 0;) {
        const PailVertexDetail *vertex = &path->vertices[i];
        if (vertex->light_sampled)
            draw_light_sample(&drawing, path, vertex);
        if (i + 1 < count)
            draw_ray(&drawing, vertex->position, vertex[1].position, bounces[vertex->bounce].color, &x, &y);
    }
    for (int i = 0; i < count; i++)
        draw_vertex(&drawing, path, i);
}
