/* The built-in functions that are written in the shading language, over the operations of
 * sl/operations.h. They are inlined like any others, so what a shader does not use costs nothing.
 * Of functions that differ only in their result, the first is the default. */

/* ---- Numbers */

float radians(float angle) { return angle * (PI / 180); }
float degrees(float angle) { return angle * (180 / PI); }
float atan(float slope) { return atan(slope, 1); }
float log(float x, base) { return log(x) / log(base); }

#define FOR_EACH_NUMBER(DEFINE) DEFINE(float) DEFINE(color) DEFINE(point) DEFINE(vector) DEFINE(normal)
#define FOR_EACH_TRIPLE(DEFINE) DEFINE(color) DEFINE(point) DEFINE(vector) DEFINE(normal)

/* ---- Components */

float xcomp(point p) { return p[0]; }
float ycomp(point p) { return p[1]; }
float zcomp(point p) { return p[2]; }
void setxcomp(output point p; float x) { p[0] = x; }
void setycomp(output point p; float y) { p[1] = y; }
void setzcomp(output point p; float z) { p[2] = z; }
float comp(color c; float index) { return c[index]; }
void setcomp(output color c; float index, value) { c[index] = value; }
float comp(matrix m; float row, column) { return m[4 * floor(row) + column]; }
void setcomp(output matrix m; float row, column, value) { m[4 * floor(row) + column] = value; }

/* ---- Geometry */

vector __cross(vector a, b)
{
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]);
}

float length(vector a) { return sqrt(a . a); }
float distance(point a, b) { return length(a - b); }

float ptlined(point start, end, p)
{
    vector line = end - start;
    return distance(p, start + line * clamp((p - start) . line / line . line, 0, 1));
}

point rotate(point p; float angle; point start, end)
{
    vector axis = normalize(end - start), arm = p - start;
    return start + arm * cos(angle) + (axis ^ arm) * sin(angle) + axis * (axis . arm * (1 - cos(angle)));
}

normal __toward_eye(normal n) { return faceforward(n, I, n); }

vector reflect(vector incident, n) { return incident - 2 * (incident . n) * n; }

vector refract(vector incident, n; float eta)
{
    float along = incident . n, k = 1 - eta * eta * (1 - along * along);
    return k < 0 ? vector 0 : eta * incident - (eta * along + sqrt(k)) * n;
}

/* The mean of the two polarisations. `eta` is the index outside over the index inside. */
void fresnel(vector incident, n; float eta; output float Kr, Kt)
{
    float outside = abs(normalize(incident) . normalize(n));
    float square = 1 - eta * eta * (1 - outside * outside), inside = sqrt(square);
    float across = (eta * outside - inside) / (eta * outside + inside);
    float along = (outside - eta * inside) / (outside + eta * inside);
    Kr = square <= 0 ? 1 : (across * across + along * along) / 2;
    Kt = 1 - Kr;
}

void fresnel(vector incident, n; float eta; output float Kr, Kt; output vector reflected, refracted)
{
    fresnel(incident, n, eta, Kr, Kt);
    reflected = reflect(incident, n);
    refracted = refract(incident, n, eta);
}

/* ---- Matrices and spaces */

matrix __product(matrix a, b)
{
    matrix product = 0;
    float row, column;
    for (row = 0; row < 16; row += 4)
        for (column = 0; column < 4; column += 1)
            product[row + column] = vector(a[row], a[row + 1], a[row + 2]) .
                                    vector(b[column], b[column + 4], b[column + 8]) +
                                    a[row + 3] * b[column + 12];
    return product;
}

matrix __quotient(matrix a, b) { return a * inverse(b); }

matrix transpose(matrix m)
{
    return (m[0], m[4], m[8], m[12], m[1], m[5], m[9], m[13],
            m[2], m[6], m[10], m[14], m[3], m[7], m[11], m[15]);
}

/* These apply the new step to points after the matrix that they are given. */
matrix translate(matrix m; vector by)
{
    return m * (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, by[0], by[1], by[2], 1);
}

matrix scale(matrix m; point by)
{
    return m * (by[0], 0, 0, 0, 0, by[1], 0, 0, 0, 0, by[2], 0, 0, 0, 0, 1);
}

matrix rotate(matrix m; float angle; vector axis)
{
    point x = rotate(point(1, 0, 0), angle, 0, axis), y = rotate(point(0, 1, 0), angle, 0, axis);
    point z = rotate(point(0, 0, 1), angle, 0, axis);
    return m * (x[0], x[1], x[2], 0, y[0], y[1], y[2], 0, z[0], z[1], z[2], 0, 0, 0, 0, 1);
}

vector vtransform(matrix m; vector a)
{
    return (a . (m[0], m[4], m[8]), a . (m[1], m[5], m[9]), a . (m[2], m[6], m[10]));
}

point transform(matrix m; point p)
{
    return (vtransform(m, p) + (m[12], m[13], m[14])) / (p . (m[3], m[7], m[11]) + m[15]);
}

normal ntransform(matrix m; normal n) { return vtransform(transpose(inverse(m)), n); }

#define SPACES(type, function) \
    type function(string to; type x) { return function("current", to, x); } \
    type function(string from; matrix m; type x) { return function(m, function(from, "current", x)); } \
    type __##type##_in(string from; type x) { return function(from, "current", x); }
SPACES(point, transform)
SPACES(vector, vtransform)
SPACES(normal, ntransform)

matrix __matrix_in(string space; matrix m) { return __space("current", space) * m; }

float depth(point p)
{
    float range[2] = {0, 1};
    option("Clipping", range);
    return (p[2] - range[0]) / (range[1] - range[0]);
}

/* ---- Colour spaces */

float __hue(color c)
{
    float high = max(c[0], c[1], c[2]), range = high - min(c[0], c[1], c[2]);
    float sixths = high == c[0] ? (c[1] - c[2]) / range :
                   high == c[1] ? 2 + (c[2] - c[0]) / range : 4 + (c[0] - c[1]) / range;
    return range > 0 ? mod(sixths / 6, 1) : 0;
}

color __pure(float hue) { return clamp(abs(mod(6 * hue + color(0, 4, 2), 6) - 3) - 1, 0, 1); }

color __combine(color c, first, second, third) { return (c . first, c . second, c . third); }

/* XYZ has the primaries and the white of Rec. 709. */
color __color_in(string space; color c)
{
    if (space == "hsv" || space == "HSV")
        return c[2] * mix(1, __pure(c[0]), c[1]);
    if (space == "hsl" || space == "HSL")
        return c[2] + c[1] * (1 - abs(2 * c[2] - 1)) * (__pure(c[0]) - 0.5);
    if (space == "YIQ" || space == "yiq")
        return __combine(c, (1, 0.956171, 0.621433), (1, -0.272689, -0.646813), (1, -1.103744, 1.700623));
    color xyz = c;
    if (space == "xyY")
        xyz = c[1] == 0 ? color 0 : color(c[0], c[1], 1 - c[0] - c[1]) * (c[2] / c[1]);
    if (space == "XYZ" || space == "xyz" || space == "xyY")
        return __combine(xyz, (3.240481, -1.537152, -0.498536), (-0.969255, 1.875990, 0.041556),
                         (0.055647, -0.204041, 1.057311));
    if (space != "rgb" && space != "RGB")
        __warn("there is no colour space called \"%s\"", space);
    return c;
}

color ctransform(string space; color c)
{
    float high = max(c[0], c[1], c[2]), low = min(c[0], c[1], c[2]);
    if (space == "hsv" || space == "HSV")
        return (__hue(c), high > 0 ? (high - low) / high : 0, high);
    if (space == "hsl" || space == "HSL")
        return (__hue(c), high > low ? (high - low) / (1 - abs(high + low - 1)) : 0, (high + low) / 2);
    if (space == "YIQ" || space == "yiq")
        return __combine(c, (0.299, 0.587, 0.114), (0.596, -0.274, -0.322), (0.211, -0.523, 0.312));
    color xyz = __combine(c, (0.412453, 0.357580, 0.180423), (0.212671, 0.715160, 0.072169),
                          (0.019334, 0.119193, 0.950227));
    float sum = xyz[0] + xyz[1] + xyz[2];
    if (space == "xyY")
        return sum == 0 ? color 0 : color(xyz[0] / sum, xyz[1] / sum, xyz[1]);
    return space == "XYZ" || space == "xyz" ? xyz : __color_in(space, c);
}

color ctransform(string from, to; color c) { return ctransform(to, __color_in(from, c)); }

/* ---- Derivatives */

/* Each direction counts by how fast `x` changes along it, so that neither may be constant. */
#define DERIV(type) \
    type Deriv(type y; float x) \
    { \
        float along_u = Du(x) * du, along_v = Dv(x) * dv; \
        float square = along_u * along_u + along_v * along_v; \
        return (Du(y) * (du * along_u) + Dv(y) * (dv * along_v)) * (square > 0 ? 1 / square : 0); \
    }
FOR_EACH_NUMBER(DERIV)

float area(point p) { return length(Du(p) * du ^ Dv(p) * dv); }
float area(point p; string measure) { return area(p); }

/* Aqsis's. MakeTexture turns the cloud into a texture. */
#define BAKE(type) \
    void bake(string file; float x, y; type value) \
    { \
        bake3d(file, "", point(x, y, 0), normal(0), "coordsystem", "current", "value", value); \
    }
FOR_EACH_NUMBER(BAKE)

/* The share of a filter of total `width`, centred on `x`, that lies beyond `edge`. */
float __filtered_step(float edge, x, width; string filter)
{
    if (filter != "" && filter != "box" && filter != "catmull-rom")
        __warn("filterstep() has no filter called \"%s\", and uses its default", filter);
    float past = width > 0 ? clamp((x - edge) / width + 0.5, 0, 1) : step(edge, x);
    return filter == "box" ? past : past * past * (3 - 2 * past);
}

float __filter_width(float x) { return abs(Du(x) * du) + abs(Dv(x) * dv); }

#define FILTERSTEP(PARAMETERS, centre, extent) \
    float filterstep(PARAMETERS) { return __filtered_step(edge, centre, 1.5 * extent, ""); } \
    float filterstep(PARAMETERS; string name; float width) \
    { \
        return __filtered_step(edge, centre, 1.5 * width * extent, ""); \
    } \
    float filterstep(PARAMETERS; string name, filter; string other; float width) \
    { \
        return __filtered_step(edge, centre, (filter == "box" ? 1 : 1.5) * width * extent, filter); \
    } \
    float filterstep(PARAMETERS; string name; float width; string other, filter) \
    { \
        return __filtered_step(edge, centre, (filter == "box" ? 1 : 1.5) * width * extent, filter); \
    } \
    float filterstep(PARAMETERS; string name, filter) \
    { \
        return __filtered_step(edge, centre, (filter == "box" ? 1 : 1.5) * extent, filter); \
    }
FILTERSTEP(float edge; float x, x, __filter_width(x))
FILTERSTEP(float edge; float x; float y, (x + y) / 2, abs(y - x))

/* ---- Splines */

/* Where `x` falls among `count` knots: the first of its four knots, and their weights. */
float __spline_span(string basis; float x, count; output float a, b, c, d)
{
    float stride = basis == "bezier" ? 3 : basis == "hermite" ? 2 : basis == "power" ? 4 : 1;
    float spans = max(1, floor((count - 4) / stride) + 1);
    float position = clamp(x, 0, 1) * spans, span = min(floor(position), spans - 1);
    float f = position - span, g = 1 - f;
    if (basis == "linear") {
        a = 0; b = g; c = f; d = 0;
    } else if (basis == "bezier") {
        a = g * g * g; b = 3 * f * g * g; c = 3 * f * f * g; d = f * f * f;
    } else if (basis == "b-spline" || basis == "bspline") {
        a = g * g * g / 6; b = 2 / 3 - f * f * (1 - f / 2); c = 2 / 3 - g * g * (1 - g / 2); d = f * f * f / 6;
    } else if (basis == "hermite") {
        a = g * g * (1 + 2 * f); b = f * g * g; c = f * f * (1 + 2 * g); d = -f * f * g;
    } else if (basis == "power") {
        a = f * f * f; b = f * f; c = f; d = 1;
    } else {
        if (basis != "catmull-rom" && basis != "catmullrom")
            __warn("there is no spline basis called \"%s\"", basis);
        a = -f * g * g / 2; b = 1 + f * f * (1.5 * f - 2.5); c = 1 + g * g * (1.5 * g - 2.5); d = -f * f * g / 2;
    }
    return span * stride;
}

#define SPLINE(type) \
    type spline(string basis; float x; type knots[]) \
    { \
        float a, b, c, d, first = __spline_span(basis, x, arraylength(knots), a, b, c, d); \
        return a * knots[first] + b * knots[first + 1] + c * knots[first + 2] + d * knots[first + 3]; \
    } \
    type spline(float x; type knots[]) { return spline("catmull-rom", x, knots); }
FOR_EACH_NUMBER(SPLINE)

/* ---- Noise. The first argument of the operations chooses one of three unrelated patterns. */

#define NOISE(type, name, PARAMETERS, ...) \
    type name(PARAMETERS) \
    { \
        return (__##name(0, __VA_ARGS__), __##name(1, __VA_ARGS__), __##name(2, __VA_ARGS__)); \
    }
#define NOISES(name, PARAMETERS, ...) \
    float name(PARAMETERS) { return __##name(0, __VA_ARGS__); } \
    NOISE(color, name, PARAMETERS, __VA_ARGS__) \
    NOISE(point, name, PARAMETERS, __VA_ARGS__) \
    NOISE(vector, name, PARAMETERS, __VA_ARGS__)
#define IN_EACH_DIMENSION(name) \
    NOISES(name, float x, x) \
    NOISES(name, float x; float y, x, y) \
    NOISES(name, point p, p) \
    NOISES(name, point p; float w, p, w)
IN_EACH_DIMENSION(noise)
IN_EACH_DIMENSION(cellnoise)
NOISES(pnoise, float x; float period, x, period)
NOISES(pnoise, float x; float y; float x_period; float y_period, x, y, x_period, y_period)
NOISES(pnoise, point p; point period, p, period)
NOISES(pnoise, point p; float w; point period; float w_period, p, w, period, w_period)

#define RANDOM(type) type random() { return (random(), random(), random()); }
FOR_EACH_TRIPLE(RANDOM)

/* ---- Lights. The parser spells illuminate, solar and illuminance with these. */

boolean __in_cone(vector direction, axis; float angle)
{
    if (angle >= PI)
        return 1;
    return direction . axis >= (angle == PI / 2 ? 0 : cos(angle) * sqrt(direction . direction * axis . axis));
}

/* A point keeps the direction of an earlier statement that lit it, unless this one does. */
boolean __emit(vector direction; float distant; boolean reaches)
{
    L = __lit && !reaches ? L : direction;
    __distant = __lit && !reaches ? __distant : distant;
    __lit = __lit || reaches;
    return reaches;
}

boolean __illuminate(point from) { return __emit(Ps - from, 0, 1); }
boolean __illuminate(point from; vector axis; float angle)
{
    return __emit(Ps - from, 0, __in_cone(Ps - from, axis, angle));
}

boolean __solar() { return __emit(-faceforward(Ns, I), 1, 1); }

boolean __solar(vector axis; float angle) { return __emit(angle < PI ? axis : -faceforward(Ns, I), 1, 1); }

/* Runs after a light with a direction, and leaves its variables as surfaces see them. */
void __finish_light()
{
    L = -L;
    Cl = __lit ? Cl : 0;
}

boolean __receive(float light; point position)
{
    __light = light;
    __lit_point = position;
    L = Cl = Ol = 0;
    __distant = 0;
    return __light(position, light, L, Cl, Ol, __distant);
}

boolean __receive(float light; point position; vector axis; float angle)
{
    boolean lit = __receive(light, position), inside = __in_cone(L, axis, angle);
    return lit && inside;
}

color specularbrdf(vector to_light, n, to_eye; float roughness)
{
    return pow(max(0, n . normalize(to_light + to_eye)), 8 / roughness);
}

color phong(normal n; vector to_eye; float size)
{
    vector mirrored = reflect(-normalize(to_eye), normalize(n));
    color sum = 0;
    illuminance(P, n, PI / 2) {
        float dull = 0;
        lightsource("__nonspecular", dull);
        sum += Cl * ((1 - dull) * pow(max(0, mirrored . normalize(L)), size));
    }
    return sum;
}

/* What fills the object, for rays that glass lets in. */
void interior(float ior; color absorption)
{
    __interior_ior = ior;
    __absorption = absorption;
}

/* Adds to the medium that a volume shader describes. __phase sums the moments of the forward and the backward
 * lobe, and the weight of the second. */
void medium(color scattering, absorption, glow; float anisotropy)
{
    float weight = scattering[0] + scattering[1] + scattering[2];
    __scattering += scattering;
    __absorption += absorption;
    __glow += glow;
    __phase += weight * color(max(anisotropy, 0), max(-anisotropy, 0), anisotropy < 0 ? 1 : 0);
}

/* ---- Older and other renderers' calls */

matrix mtransform(string from, to; matrix m) { return m * __space(from, to); }
matrix mtransform(string to; matrix m) { return mtransform("current", to, m); }

float raylevel()
{
    float level = 0;
    rayinfo("depth", level);
    return level;
}

float raydepth() { return raylevel(); }

float isshadowray()
{
    string type = "";
    rayinfo("type", type);
    return type == "transmission";
}

float fulltrace(point from; vector direction; output color seen; output float reach; output point hit;
                output vector hit_normal; output point miss; output vector miss_direction)
{
    float found = 0, near = 0;
    color first = 0;
    normal n = 0;
    gather("illuminance", from, direction, 0, 1, "surface:Ci", first, "ray:length", near, "surface:N", n)
        found = 1;
    seen = found * first;
    reach = found > 0 ? near : 1e38;
    hit = from + found * near * normalize(direction);
    hit_normal = n;
    miss = from;
    miss_direction = direction;
    return found;
}

/* The calls by which old shaders reach BMRT as a ray server. They are in world space. */
color rayserver(point from; vector direction)
{
    return trace(point "world" from, vector "world" direction);
}

color rayserver(point from, to) { return transmission(point "world" from, point "world" to); }

float rayserver(point from; vector direction; output color seen; output float reach; output point hit;
                output vector hit_normal; output point miss; output vector miss_direction)
{
    float found = fulltrace(point "world" from, vector "world" direction, seen, reach, hit, hit_normal, miss,
                            miss_direction);
    hit = transform("world", hit);
    hit_normal = ntransform("world", hit_normal);
    miss = from;
    miss_direction = direction;
    return found;
}

color rayserver_indirect(point at; normal facing)
{
    return indirectdiffuse(point "world" at, normal "world" facing, 64);
}

/* ---- The built-in lights */

/* Scales light that fades with the square of the distance, so that it fades with the power `falloff`. */
float __falloff(float reach; uniform float falloff, smooth)
{
    return pow(reach, 2 - clamp(falloff, 0, 4)) * reach * reach / (max(smooth, 0) + reach * reach);
}

/* What a rectangle, or with `is_round` an ellipse, of radiance 1 gives `at`. It arrives from `toward`, the mean of
 * the directions that are not blocked. */
color __panel_light(point at; uniform point from, to; uniform vector up;
                    uniform float width, height, is_round, spread, samples, shadows;
                    uniform string map, colorspace, subset; uniform float falloff, smooth; output vector toward)
{
    uniform vector axis = normalize(to - from), side = up ^ axis;
    if (length(side) < 1e-4 * length(up))
        side = vector "shader" (0, 0, 1) ^ axis;
    side = normalize(side);
    uniform float count = max(1, ceil(raylevel() > 0 ? samples / 4 : samples));
    uniform float share = width * height * (is_round != 0 ? PI / 4 : 1) / count, i;
    uniform float beam = max(spread, 0.002) / 2;
    uniform float channels = 0, has_map = 0;
    if (map != "")
        has_map = textureinfo(map, "channels", channels);
    float across = random(), along = random(), total = 0;
    color sum = 0;
    vector mean = 0;
    if ((at - from) . axis > 0) {
        for (i = 0; i < count; i += 1) {
            float u = (i + across) / count, v = mod(along + i * 0.618034, 1);
            float x = is_round != 0 ? sqrt(u) * cos(2 * PI * v) / 2 : u - 0.5;
            float y = is_round != 0 ? sqrt(u) * sin(2 * PI * v) / 2 : v - 0.5;
            point source = from + side * (width * x) + (axis ^ side) * (height * y);
            vector way = normalize(source - at);
            /* A sample that is very near gives no more than the whole. */
            color part = -(way . axis) * share / max(PI * (source - at) . (source - at), share);
            if (beam < 1.57)
                part *= max(tan(beam) + length(way ^ axis) / way . axis, 0) /
                        (beam > 0.05 ? tan(beam) - beam : beam * beam * beam / 3);
            if (falloff != 2 || smooth > 0)
                part *= __falloff(distance(at, source), falloff, smooth);
            if (map != "")
                part *= mix(color(1), color texture(map, 0.5 - x, 0.5 - y, "width", 0, "colorspace", colorspace,
                                                    "swrap", "clamp", "twrap", "clamp"), has_map);
            if (shadows != 0)
                part *= transmission(at, source, "subset", subset);
            float weight = part[0] + part[1] + part[2];
            sum += part;
            mean += way * weight;
            total += weight;
        }
    }
    toward = total > 0 ? normalize(mean) * distance(at, from) : from - at;
    return sum * (length(mean) / max(total, 1e-20));
}

/* A luminaire's profile, whose horizontal angles start at y of shader space. One that cannot be read gives 1. */
color __profile_light(uniform string profile; vector outward, nadir)
{
    vector z = normalize(nadir), up = vector "shader" (0, 1, 0), y = z ^ up;
    if (length(y) < 1e-4 * length(up))
        y = z ^ vector "shader" (0, 0, 1);
    y = normalize(y);
    color found = color environment(profile, vector(outward . (y ^ z), outward . y, outward . z));
    uniform float channels = 0;
    return mix(color(1), found, textureinfo(profile, "channels", channels));
}
