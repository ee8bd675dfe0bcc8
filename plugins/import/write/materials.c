/* An argument is left out where it has the shader's default, so that the shader's program loses its code. */
#include "write/materials.h"

#include "rib/writer.h"

/* The shader's names for the maps. */
static const char *const map_names[IMPORT_MAP_COUNT] = {
    [IMPORT_MAP_COLOR] = "color",
    [IMPORT_MAP_EMISSION] = "emission",
    [IMPORT_MAP_METALLIC] = "metallic",
    [IMPORT_MAP_ROUGHNESS] = "roughness",
    [IMPORT_MAP_OPACITY] = "opacity",
    [IMPORT_MAP_NORMAL] = "normal",
    [IMPORT_MAP_BUMP] = "bump",
    [IMPORT_MAP_OCCLUSION] = "occlusion",
    [IMPORT_MAP_SPECULAR] = "specular",
    [IMPORT_MAP_SPECULAR_COLOR] = "speculartint",
    [IMPORT_MAP_GLASS] = "glass",
    [IMPORT_MAP_COAT] = "coat",
    [IMPORT_MAP_COAT_ROUGHNESS] = "coatroughness",
    [IMPORT_MAP_COAT_NORMAL] = "coatnormal",
    [IMPORT_MAP_SHEEN] = "sheentint",
    [IMPORT_MAP_SHEEN_ROUGHNESS] = "sheenroughness",
    [IMPORT_MAP_ANISOTROPY] = "anisotropic",
    [IMPORT_MAP_TRANSLUCENCY] = "translucency",
    [IMPORT_MAP_TRANSLUCENCY_COLOR] = "innercolor",
    [IMPORT_MAP_SCATTER_COLOR] = "innercolor",
};

static int find_slot(const ImportUvSlots *slots, int set)
{
    for (int i = 0; i < slots->count; i++)
        if (slots->sets[i] == set)
            return i;
    return -1;
}

ImportUvSlots import_material_slots(const ImportMaterial *material)
{
    ImportUvSlots slots = {0};
    for (const ImportMap *map = material->maps; map < material->maps + IMPORT_MAP_COUNT; map++)
        if (map->picture && find_slot(&slots, map->uv_set) < 0 && slots.count < IMPORT_UV_SLOTS)
            slots.sets[slots.count++] = map->uv_set;
    /* An edit may yet add a map. */
    slots.count = MAX(slots.count, 1);
    return slots;
}

bool import_material_needs_tangents(const ImportMaterial *material)
{
    return material->maps[IMPORT_MAP_NORMAL].picture || material->maps[IMPORT_MAP_COAT_NORMAL].picture ||
           material->anisotropy > 0;
}

/* A mask that is the same everywhere and above its cut-off, or whose cut-off is 0, hides nothing. */
bool import_part_is_opaque(const ImportPart *part)
{
    const ImportMaterial *material = part->material;
    bool is_even = !material->maps[IMPORT_MAP_OPACITY].picture && !part->has_alpha;
    return material->alpha_mode == IMPORT_OPAQUE ||
           (material->alpha_mode == IMPORT_MASK &&
            (material->alpha_cutoff <= 0 || (is_even && material->color[3] >= material->alpha_cutoff)));
}

static bool has_attenuation(const ImportMaterial *material)
{
    const double *tint = material->attenuation_color;
    return material->thickness > 0 && isfinite(material->attenuation_distance) &&
           tint[0] + tint[1] + tint[2] < 3;
}

static bool has_scattering_volume(const ImportMaterial *material)
{
    const double *color = material->scatter_color;
    return has_attenuation(material) && color[0] + color[1] + color[2] > 0;
}

/* Diffuse transmission into a volume that scatters. */
static bool has_subsurface(const ImportMaterial *material)
{
    return material->translucency > 0 && has_scattering_volume(material);
}

/* The shader has one map for the colour of the light that goes in. */
static ImportMapKind inner_color_map(const ImportMaterial *material)
{
    return has_subsurface(material) && material->maps[IMPORT_MAP_SCATTER_COLOR].picture
               ? IMPORT_MAP_SCATTER_COLOR
               : IMPORT_MAP_TRANSLUCENCY_COLOR;
}

/* NULL for a map that has no effect. */
static const char *name_of_map(const ImportPart *part, ImportMapKind kind)
{
    if (kind == IMPORT_MAP_OPACITY && import_part_is_opaque(part))
        return NULL;
    if (kind == IMPORT_MAP_TRANSLUCENCY_COLOR || kind == IMPORT_MAP_SCATTER_COLOR)
        return kind == inner_color_map(part->material) ? map_names[kind] : NULL;
    return kind == IMPORT_MAP_TRANSLUCENCY && has_subsurface(part->material) ? "subsurface" : map_names[kind];
}

/* ---- Arguments */

static void write_number(GString *rib, const char *name, double value, double shaders_default)
{
    if (value != shaders_default)
        pail_rib_write_float_parameter(rib, name, value);
}

static void write_color(GString *rib, const char *name, const double color[3], double shaders_default)
{
    if (color[0] != shaders_default || color[1] != shaders_default || color[2] != shaders_default)
        pail_rib_write_vec3_parameter(rib, name, pail_vec3(color[0], color[1], color[2]));
}

static void name_map_argument(GString *rib, const char *name, const char *ending)
{
    g_string_append_printf(rib, " \"%s%s\"", name, ending);
}

static void write_map_numbers(GString *rib, const char *name, const char *ending, const float *numbers,
                              int count)
{
    name_map_argument(rib, name, ending);
    pail_rib_write_float_array(rib, numbers, count);
}

/* As t runs down, a positive rotation turns the coordinates anticlockwise on the picture. */
static void write_map(GString *rib, const ImportMap *map, const char *name, const char *file, int slot)
{
    g_string_append(rib, "\n ");
    name_map_argument(rib, name, "map");
    pail_rib_write_string(rib, file);
    if (map->channel != IMPORT_RED)
        write_map_numbers(rib, name, "channel", &(float){(float)map->channel}, 1);
    if (slot > 0)
        write_map_numbers(rib, name, "uv", &(float){(float)slot}, 1);
    double cosine = cos(map->rotation), sine = sin(map->rotation);
    const float rows[] = {cosine * map->scale[0], sine * map->scale[1],   map->offset[0],
                          -sine * map->scale[0],  cosine * map->scale[1], map->offset[1]};
    if (map->scale[0] != 1 || map->scale[1] != 1 || map->rotation != 0 || map->offset[0] != 0 ||
        map->offset[1] != 0)
        write_map_numbers(rib, name, "transform", rows, 6);
    if (map->wrap[0] != IMPORT_REPEAT || map->wrap[1] != IMPORT_REPEAT || map->nearest) {
        static const char *const wraps[] = {
            [IMPORT_REPEAT] = "periodic", [IMPORT_CLAMP] = "clamp", [IMPORT_MIRROR] = "mirror"};
        name_map_argument(rib, name, "sampler");
        const char *const sampler[] = {wraps[map->wrap[0]], wraps[map->wrap[1]],
                                       map->nearest ? "nearest" : ""};
        pail_rib_write_string_array(rib, sampler, G_N_ELEMENTS(sampler));
    }
}

static void write_maps(GString *rib, const ImportModel *model, ImportTextures *textures,
                       const ImportPart *part)
{
    ImportUvSlots slots = import_material_slots(part->material);
    for (ImportMapKind kind = 0; kind < IMPORT_MAP_COUNT; kind++) {
        const ImportMap *map = &part->material->maps[kind];
        const char *name = name_of_map(part, kind);
        if (!map->picture || !name)
            continue;
        int slot = find_slot(&slots, map->uv_set);
        if (slot < 0 || map->uv_set >= IMPORT_UV_SETS) {
            import_warn(
                model,
                "the texture \"%s\" is left out: a material may use %d of the first %d sets of coordinates",
                map->picture->name, IMPORT_UV_SLOTS, IMPORT_UV_SETS);
            continue;
        }
        const char *file = import_textures_find(textures, map->picture);
        if (file)
            write_map(rib, map, name, file, slot);
    }
}

static void write_body(GString *rib, const ImportMaterial *material)
{
    double roughness = material->by_glossiness ? 1 - material->glossiness : material->roughness;
    bool by_specular = material->specular_workflow;
    pail_rib_write_vec3_parameter(rib, "basecolor",
                                  pail_vec3(material->color[0], material->color[1], material->color[2]));
    pail_rib_write_float_parameter(rib, "metallic", material->metallic);
    pail_rib_write_float_parameter(rib, "roughness", roughness);
    write_number(rib, "glossinessmapped", material->by_glossiness, 0);
    write_number(rib, "specularworkflow", by_specular, 0);
    write_number(rib, "speculariorlevel", material->specular / 2, 0.5);
    write_color(rib, "speculartint", material->specular_color, 1);
    write_number(rib, "ior", material->ior, 1.5);
    if (material->glass > 0) {
        pail_rib_write_float_parameter(rib, "glass", material->glass);
        write_number(rib, "thinwalled", material->thickness <= 0, 0);
    }
    const double *emission = material->emission, strength = material->emission_strength;
    write_color(rib, "emission",
                (const double[]){emission[0] * strength, emission[1] * strength, emission[2] * strength}, 0);
    write_number(rib, "normalscale", material->normal_scale, 1);
    write_number(rib, "occlusionstrength", material->occlusion_strength, 1);
    if (material->color_space &&
        (material->maps[IMPORT_MAP_COLOR].picture || material->maps[IMPORT_MAP_EMISSION].picture ||
         material->maps[IMPORT_MAP_SPECULAR_COLOR].picture || material->maps[IMPORT_MAP_SHEEN].picture ||
         material->maps[inner_color_map(material)].picture)) {
        pail_rib_write_string_parameter(rib, "string colorspace", material->color_space);
    }
}

static void write_layers(GString *rib, const ImportModel *model, const ImportMaterial *material)
{
    if (material->coat > 0) {
        pail_rib_write_float_parameter(rib, "coatweight", material->coat);
        pail_rib_write_float_parameter(rib, "coatroughness", material->coat_roughness);
        write_number(rib, "coatnormalscale", material->coat_normal_scale, 1);
    }
    if (material->sheen[0] + material->sheen[1] + material->sheen[2] > 0) {
        pail_rib_write_float_parameter(rib, "sheenweight", 1);
        write_color(rib, "sheentint", material->sheen, 1);
        pail_rib_write_float_parameter(rib, "sheenroughness", material->sheen_roughness);
    }
    if (material->anisotropy > 0) {
        pail_rib_write_float_parameter(rib, "anisotropic", material->anisotropy);
        pail_rib_write_float_parameter(rib, "anisotropicrotation",
                                       material->anisotropy_rotation / (2 * G_PI));
    }
    if (material->film > 0) {
        pail_rib_write_float_parameter(rib, "thinfilmthickness", material->film_thickness);
        pail_rib_write_float_parameter(rib, "thinfilmior", material->film_ior);
        if (material->metallic > 0)
            import_warn(model, "iridescence on metal is left out");
        if (material->film < 1)
            import_warn(model, "partial iridescence is rendered at full strength");
    }
    bool is_volume = material->glass > 0 && material->thickness > 0;
    if (is_volume && has_attenuation(material)) {
        write_color(rib, "absorptioncolor", material->attenuation_color, 1);
        pail_rib_write_float_parameter(rib, "absorptiondistance", material->attenuation_distance);
    }
    if (is_volume && material->dispersion > 0)
        import_warn(model, "dispersion within glass is left out");
}

/* The shader's radius is 4 pi mean free paths of the isotropic medium that is much the same. A channel that
 * the volume does not attenuate gets one far longer than the others'. */
static void write_subsurface(GString *rib, const ImportMaterial *material)
{
    double anisotropy = CLAMP(material->scatter_anisotropy, -0.9, 0.9), radius[3], longest = 0;
    for (int i = 0; i < 3; i++) {
        double extinction = -log(CLAMP(material->attenuation_color[i], 1e-6, 1 - 1e-6));
        radius[i] = 4 * G_PI * MAX(material->attenuation_distance, 1e-12) / (extinction * (1 - anisotropy));
        longest = MAX(radius[i], longest);
    }
    pail_rib_write_float_parameter(rib, "subsurfaceweight", material->translucency);
    pail_rib_write_vec3_parameter(rib, "subsurfaceradius",
                                  pail_vec3(radius[0] / longest, radius[1] / longest, radius[2] / longest));
    pail_rib_write_float_parameter(rib, "subsurfacescale", MIN(longest, 1e9));
    write_number(rib, "subsurfaceanisotropy", anisotropy, 0);
    pail_rib_write_float_parameter(rib, "subsurfaceior", 1);
}

/* A volume that only absorbs tints the light at its two faces, by what its stated thickness leaves. */
static void write_translucency(GString *rib, const ImportModel *model, const ImportMaterial *material)
{
    if (material->glass > 0 && has_scattering_volume(material))
        import_warn(model, "scattering within glass is left out");
    if (material->translucency <= 0)
        return;
    double color[3],
        way = has_attenuation(material) ? material->thickness / material->attenuation_distance : 0;
    for (int i = 0; i < 3; i++)
        color[i] =
            material->translucency_color[i] *
            (has_subsurface(material) ? material->scatter_color[i]
                                      : pow(CLAMP(material->attenuation_color[i], 0, 1), MAX(way, 0) / 2));
    write_color(rib, "innercolor", color, 1);
    pail_rib_write_float_parameter(rib, "innerreplacesbase", 1);
    if (has_subsurface(material))
        write_subsurface(rib, material);
    else
        pail_rib_write_float_parameter(rib, "translucency", material->translucency);
    if (inner_color_map(material) == IMPORT_MAP_SCATTER_COLOR &&
        material->maps[IMPORT_MAP_TRANSLUCENCY_COLOR].picture)
        import_warn(model,
                    "diffuseTransmissionColorTexture is left out where the scatter colour has a texture too");
}

void import_write_material(GString *rib, const ImportModel *model, ImportTextures *textures,
                           const ImportPart *part, float radius)
{
    const ImportMaterial *material = part->material;
    if (material->single_sided && part->shape == IMPORT_POLYGONS)
        g_string_append(rib, "Sides 1\n");
    g_string_append(rib, "Surface \"principled\"");
    write_body(rib, material);
    write_layers(rib, model, material);
    write_translucency(rib, model, material);
    write_number(rib, "unlit", material->unlit || part->unlit, 0);
    if (material->maps[IMPORT_MAP_BUMP].picture)
        pail_rib_write_float_parameter(rib, "bumpheight", material->bump_height * radius);
    if (!import_part_is_opaque(part))
        write_number(rib, "opacity", CLAMP(material->color[3], 0, 1), 1);
    if (!import_part_is_opaque(part) && material->alpha_mode == IMPORT_MASK)
        pail_rib_write_float_parameter(rib, "opacitycutoff", material->alpha_cutoff);
    write_maps(rib, model, textures, part);
    g_string_append_c(rib, '\n');
}
