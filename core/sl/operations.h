/* Every operation of the shading machine, declared once.
 *
 * A row gives the opcode, the name of the function that runs it, its flags, and the prototypes by which
 * shaders and sl/library.sl call it. Values are split into single floats, so a point is three operands
 * or three results. In a prototype,
 *   number     is a float or a triple, and the operation runs once for each component;
 *   like       is the same, and passes a wanted result type on to that argument, as in mix(noise(P), ...);
 *   any        is any type, arrays too;
 *   output     marks an argument that is both an operand and, after the result, a result;
 *   extern X   passes the global X without the caller's writing it;
 *   ...        takes any further arguments. */
#pragma once

typedef enum {
    PAIL_OP_COSTLY = 1 << 0,     /* worth skipping vectors in which no point is running */
    PAIL_OP_CHAINS = 1 << 1,     /* more than two arguments are taken two at a time */
    PAIL_OP_EFFECT = 1 << 2,     /* runs even if nothing reads its results */
    PAIL_OP_UNIQUE = 1 << 3,     /* two calls with the same operands may differ */
    PAIL_OP_NAMED = 1 << 4,      /* its further arguments are pairs of a name and a value */
    PAIL_OP_NEIGHBOURS = 1 << 5, /* reads its operands at points that are not running, too */
    PAIL_OP_LIGHTS = 1 << 6,     /* runs lights at the point in its first three operands */
    PAIL_OP_CHANNEL = 1 << 7,    /* its first argument is name[channel], passed as two */
    PAIL_OP_PATTERN = 1 << 8,    /* a noise: costs more than keeping its result */
} PailOperationFlags;

#define PAIL_OP_LOOKUP (PAIL_OP_NAMED | PAIL_OP_NEIGHBOURS | PAIL_OP_CHANNEL)
#define PAIL_OP_RAYS (PAIL_OP_NAMED | PAIL_OP_UNIQUE)

/* clang-format off */

/* Functions of one point's operands, with their count: pail_lane_NAME in sl/lanes.h. The compiler folds
 * constants with the code that the machine runs. */
#define PAIL_LANE_OPERATIONS(X) \
    X(ADD, add, 0, "", 2) \
    X(SUBTRACT, subtract, 0, "", 2) \
    X(MULTIPLY, multiply, 0, "", 2) \
    X(DIVIDE, divide, 0, "", 2) \
    X(NEGATE, negate, 0, "", 1) \
    X(MULTIPLY_ADD, multiply_add, 0, "", 3) \
    X(DOT, dot, 0, "float __dot(vector, vector)", 6) \
    X(LESS, less, 0, "", 2) \
    X(LESS_EQUAL, less_equal, 0, "", 2) \
    X(EQUAL, equal, 0, "", 2) \
    X(AND, both, 0, "", 2) \
    X(OR, either, 0, "", 2) \
    X(NOT, opposite, 0, "", 1) \
    X(SELECT, select, 0, "", 3) \
    X(MIN, min, PAIL_OP_CHAINS, "number min(like, like)", 2) \
    X(MAX, max, PAIL_OP_CHAINS, "number max(like, like)", 2) \
    X(CLAMP, clamp, 0, "number clamp(like, number, number)", 3) \
    X(MIX, mix, 0, "number mix(like, like, number)", 3) \
    X(ABS, abs, 0, "number abs(number)", 1) \
    X(SIGN, sign, 0, "number sign(number)", 1) \
    X(FLOOR, floor, 0, "number floor(number)", 1) \
    X(CEIL, ceil, 0, "number ceil(number)", 1) \
    X(ROUND, round, 0, "number round(number)", 1) \
    X(MOD, mod, 0, "number mod(number, number)", 2) \
    X(STEP, step, 0, "number step(number, number)", 2) \
    X(SMOOTHSTEP, smoothstep, 0, "number smoothstep(number, number, number)", 3) \
    X(SQRT, sqrt, 0, "number sqrt(number)", 1) \
    X(INVERSE_SQRT, inverse_sqrt, 0, "number inversesqrt(number)", 1) \
    X(SIN, sin, PAIL_OP_COSTLY, "number sin(number)", 1) \
    X(COS, cos, PAIL_OP_COSTLY, "number cos(number)", 1) \
    X(TAN, tan, PAIL_OP_COSTLY, "number tan(number)", 1) \
    X(ASIN, asin, PAIL_OP_COSTLY, "number asin(number)", 1) \
    X(ACOS, acos, PAIL_OP_COSTLY, "number acos(number)", 1) \
    X(ATAN, atan, PAIL_OP_COSTLY, "number atan(number, number)", 2) \
    X(EXP, exp, PAIL_OP_COSTLY, "number exp(number)", 1) \
    X(LOG, log, PAIL_OP_COSTLY, "number log(number)", 1) \
    X(POW, pow, PAIL_OP_COSTLY, "number pow(number, number)", 2)

/* Vector loops, built for each instruction set: PAIL_KERNEL(pail_op_NAME) in a kernel source of shading/.
 * sl/program.h explains the first nine. */
#define PAIL_KERNEL_OPERATIONS(X) \
    X(IF, if, PAIL_OP_UNIQUE, "") \
    X(ELSE, else, PAIL_OP_UNIQUE, "") \
    X(END_IF, end_if, PAIL_OP_UNIQUE, "") \
    X(MERGE, merge, 0, "") \
    X(COPY, copy, PAIL_OP_UNIQUE, "") \
    X(LOOP, loop, PAIL_OP_UNIQUE, "") \
    X(WHILE, while, PAIL_OP_UNIQUE, "") \
    X(CARRY, carry, PAIL_OP_UNIQUE, "") \
    X(REPEAT, repeat, PAIL_OP_UNIQUE, "") \
    X(CHECK_INDEX, check_index, 0, "") \
    X(PICK, pick, 0, "") \
    X(NORMALIZE, normalize, 0, "vector normalize(vector)") \
    X(FACE_FORWARD, face_forward, 0, "vector faceforward(vector, vector, vector);" \
                                     "vector faceforward(vector, vector, extern Ng)") \
    X(TRANSFORM, transform, 0, "point transform(string, string, point)") \
    X(TRANSFORM_VECTOR, transform_vector, 0, "vector vtransform(string, string, vector)") \
    X(TRANSFORM_NORMAL, transform_normal, 0, "normal ntransform(string, string, normal)") \
    X(CALCULATE_NORMAL, calculate_normal, PAIL_OP_NEIGHBOURS, "normal calculatenormal(point)") \
    X(NOISE, noise, PAIL_OP_PATTERN, "float __noise(float, ...)") \
    X(PERIODIC_NOISE, periodic_noise, PAIL_OP_PATTERN, "float __pnoise(float, ...)") \
    X(CELL_NOISE, cell_noise, 0, "float __cellnoise(float, ...)") \
    /* For the node library. Each ends with one to four coordinates. */ \
    X(LOOKUP3, lookup3, 0, "float __lookup3(float, ...); color __lookup3(float, ...)") \
    X(BRICK_HASH, brick_hash, 0, "float __brick_hash(float, float)") \
    X(PERLIN, perlin, PAIL_OP_PATTERN, "float __perlin(float, float, ...)") \
    X(VORONOI, voronoi, PAIL_OP_PATTERN, "float __voronoi(string, string, float, float, float," \
                                         "output color, output point, output float, float, ...)") \
    X(RANDOM, random, PAIL_OP_UNIQUE, "float random()") \
    X(UNIFORM_RANDOM, uniform_random, PAIL_OP_UNIQUE, "") \
    X(AMBIENT, ambient, PAIL_OP_LIGHTS, "color ambient(extern P)") \
    X(DIFFUSE, diffuse, PAIL_OP_LIGHTS, "color diffuse(extern P, normal)") \
    X(SPECULAR, specular, PAIL_OP_LIGHTS, "color specular(extern P, normal, vector, float)") \
    /* What sl/weights.c makes of the calls in which Ci is linear. Their first operands are the weight. */ \
    X(LOBE, lobe, PAIL_OP_EFFECT, "") \
    X(EMIT, emit, PAIL_OP_EFFECT, "")

/* The rest: pail_op_NAME in shading/. */
#define PAIL_PLAIN_OPERATIONS(X) \
    X(GLOBAL, global, 0, "") \
    X(PARAMETER, parameter, PAIL_OP_UNIQUE, "") \
    X(RECALL, recall, PAIL_OP_UNIQUE, "") \
    X(PUBLISH, publish, PAIL_OP_EFFECT | PAIL_OP_NEIGHBOURS, "") \
    X(DU, du, PAIL_OP_NEIGHBOURS, "number Du(number)") \
    X(DV, dv, PAIL_OP_NEIGHBOURS, "number Dv(number)") \
    X(SPACE, space, 0, "matrix __space(string, string)") \
    X(INVERT, invert, 0, "matrix inverse(matrix)") \
    X(DETERMINANT, determinant, 0, "float determinant(matrix)") \
    X(NEXT_LIGHT, next_light, 0, "float __next_light(string, float)") \
    X(LIGHT, light, PAIL_OP_LIGHTS, \
      "boolean __light(point, float, output vector, output color, output color, output float)") \
    X(LIGHT_MESSAGE, light_message, PAIL_OP_LIGHTS, \
      "float lightsource(extern __lit_point, extern __light, string, output any)") \
    X(BSDF, bsdf, PAIL_OP_NAMED, "color bsdf(string, normal, ...)") \
    X(EMISSION, emission, 0, "color emission()") \
    X(SURFACE_MESSAGE, surface_message, 0, "float surface(string, output any)") \
    X(DISPLACEMENT_MESSAGE, displacement_message, 0, "float displacement(string, output any)") \
    X(ATMOSPHERE_MESSAGE, atmosphere_message, 0, "float atmosphere(string, output any)") \
    X(INCIDENT_MESSAGE, incident_message, 0, "float incident(string, output any)") \
    X(OPPOSITE_MESSAGE, opposite_message, 0, "float opposite(string, output any)") \
    X(ATTRIBUTE, attribute, 0, "float attribute(string, output any)") \
    X(OPTION, option, 0, "float option(string, output any)") \
    X(RENDERER_INFO, renderer_info, 0, "float rendererinfo(string, output any)") \
    X(TEXTURE_INFO, texture_info, 0, "float textureinfo(string, string, output any)") \
    X(SHADER_NAME, shader_name, 0, "string shadername(); string shadername(string)") \
    X(CONCAT, concat, PAIL_OP_CHAINS, "string concat(string, string)") \
    X(FORMAT, format, 0, "string format(string, ...)") \
    X(MATCH, match, 0, "float match(string, string)") \
    X(PRINT, print, PAIL_OP_EFFECT, "void printf(string, ...)") \
    X(WARN, warn, PAIL_OP_EFFECT, "void __warn(string, ...)") \
    X(TEXTURE, texture, PAIL_OP_LOOKUP, \
      "float texture(string, float, extern s, extern t, ...);" \
      "color texture(string, float, extern s, extern t, ...);" \
      "float texture(string, float, float, float, ...);" \
      "color texture(string, float, float, float, ...);" \
      "float texture(string, float, float, float, float, float, float, float, float, float, ...);" \
      "color texture(string, float, float, float, float, float, float, float, float, float, ...)") \
    X(ENVIRONMENT, environment, PAIL_OP_LOOKUP, \
      "float environment(string, float, vector, extern P, ...);" \
      "color environment(string, float, vector, extern P, ...);" \
      "float environment(string, float, vector, vector, vector, vector, extern P, ...);" \
      "color environment(string, float, vector, vector, vector, vector, extern P, ...)") \
    X(SHADOW, shadow, PAIL_OP_LOOKUP, \
      "float shadow(string, float, point, extern L, extern __distant, ...);" \
      "color shadow(string, float, point, extern L, extern __distant, ...);" \
      "float shadow(string, float, point, point, point, point, extern L, extern __distant, ...);" \
      "color shadow(string, float, point, point, point, point, extern L, extern __distant, ...)") \
    X(VOXELS, voxels, PAIL_OP_NAMED, \
      "float voxels(string, string, point, ...); color voxels(string, string, point, ...)") \
    X(TRACE, trace, PAIL_OP_RAYS, "color trace(point, vector, ...); float trace(point, vector, ...)") \
    X(TRANSMISSION, transmission, PAIL_OP_RAYS, \
      "color transmission(point, point, ...); color visibility(point, point, ...)") \
    X(OCCLUSION, occlusion, PAIL_OP_RAYS, "float occlusion(point, normal, float, ...)") \
    X(INDIRECT_DIFFUSE, indirect_diffuse, PAIL_OP_RAYS, "color indirectdiffuse(point, normal, float, ...)") \
    /* One ray for each point: category, origin, axis, cone angle, samples, and this sample's number. */ \
    X(GATHER, gather, PAIL_OP_RAYS, "boolean __gather(string, point, vector, float, float, float, ...)") \
    X(BAKE3D, bake3d, PAIL_OP_NAMED | PAIL_OP_NEIGHBOURS | PAIL_OP_EFFECT, \
      "float bake3d(string, string, point, normal, ...)") \
    X(TEXTURE3D, texture3d, PAIL_OP_NAMED | PAIL_OP_NEIGHBOURS, \
      "float texture3d(string, point, normal, ...)") \
    /* What other renderers have and this one lacks. These give 0, and the compiler says so. */ \
    X(NO_EFFECT, no_effect, 0, "vector bump(string, ...)") \
    X(RAY_INFO, ray_info, 0, "float rayinfo(string, output any)")

#define PAIL_OPCODE_ROW(ID, ...) PAIL_OP_##ID,
typedef enum {
    PAIL_LANE_OPERATIONS(PAIL_OPCODE_ROW)
    PAIL_KERNEL_OPERATIONS(PAIL_OPCODE_ROW)
    PAIL_PLAIN_OPERATIONS(PAIL_OPCODE_ROW)
    PAIL_OPCODE_COUNT
} PailOpcode;

/* clang-format on */

/* The kind of LOBE that diffuse() becomes. */
#define PAIL_CLASSIC_DIFFUSE "__diffuse"

enum { PAIL_MAX_LANE_OPERANDS = 6 };
#define PAIL_FIRST_PLAIN_OPERATION PAIL_OP_GLOBAL

typedef struct {
    const char *name;
    unsigned flags;
    const char *prototypes;
    int lane_operands; /* 0 unless it is a lane operation */
} PailOperation;

extern const PailOperation pail_operations[PAIL_OPCODE_COUNT];

/* Runs a lane operation on single floats. */
float pail_operation_fold(PailOpcode opcode, const float *operands);
