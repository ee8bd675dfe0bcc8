/* MTL describes Phong surfaces, which are fitted to the model's. A map stands in place of its value. */
#include "read/obj_materials.hpp"

#include <cmath>
#include <cstring>
#include <sstream>
#include <tiny_obj_loader.h>

#include "model/files.h"

namespace obj
{
namespace
{

using tinyobj::material_t;
using tinyobj::texture_option_t;

struct Source {
    material_t values;
    bool by_blender; /* which puts its own inputs under MTL's keywords */
};

struct Libraries {
    ImportModel *model;
    std::map<std::string, Source> sources = {};
    std::map<std::string, const Source *> by_bare_name = {};
    std::map<std::string, const ImportPicture *> pictures = {};
    bool are_all_found = true;
};

/* Without a comment after it, quotes round it, or runs of spaces within. */
std::string bare_name(const std::string &name)
{
    g_autoptr(GRegex) trimmings =
        g_regex_new("[ \\t]+#[ \\t].*|\"|(?<=[ \\t])[ \\t]+", G_REGEX_RAW, G_REGEX_MATCH_DEFAULT, nullptr);
    g_autofree char *bare =
        g_regex_replace_literal(trimmings, name.c_str(), -1, 0, "", G_REGEX_MATCH_DEFAULT, nullptr);
    return bare;
}

const Source *find_source(const Libraries &libraries, const std::string &name)
{
    if (libraries.sources.count(name))
        return &libraries.sources.at(name);
    auto alike = libraries.by_bare_name.find(bare_name(name));
    return alike == libraries.by_bare_name.end() ? nullptr : alike->second;
}

bool read_library(Libraries &libraries, const char *reference)
{
    g_autofree char *path = import_locate(libraries.model, reference);
    if (!path)
        return false;
    g_autoptr(GError) error = nullptr;
    g_autofree char *text = import_read_text(libraries.model, path, &error);
    if (!text)
        shell::fail("%s", error->message);
    g_autofree char *tidy = import_mtl_text_tidy(text);
    std::istringstream stream(tidy);
    std::map<std::string, int> numbers;
    std::vector<material_t> materials;
    tinyobj::LoadMtl(&numbers, &materials, &stream, nullptr, nullptr);
    for (const material_t &material : materials) {
        g_autofree char *name = g_uri_unescape_string(material.name.c_str(), nullptr);
        if (!name || !*name)
            continue;
        Source source = {material, bool(g_str_has_prefix(text, "# Blender"))};
        libraries.by_bare_name.insert(
            {bare_name(name), &libraries.sources.insert({name, source}).first->second});
    }
    return true;
}

/* The words after mtllib are one name or several, any of which may have spaces. Failing both, the model may
 * have been renamed together with its library. */
void read_libraries(Libraries &libraries, const char *words)
{
    if (read_library(libraries, words))
        return;
    g_auto(GStrv) names = nullptr;
    if (strchr(words, '"') ||
        !g_regex_match_simple("\\.mtl\\s", words, G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT))
        g_shell_parse_argv(words, nullptr, &names, nullptr);
    else
        names = g_regex_split_simple("(?<=\\.mtl)\\s+", words, G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT);
    bool found = false;
    for (char **name = names; name && *name && **name != '#'; name++)
        found |= read_library(libraries, *name);
    if (found)
        return;
    import_warn(libraries.model, "cannot find the material file %s", words);
    g_autofree char *base = g_path_get_basename(libraries.model->path);
    libraries.are_all_found &=
        read_library(libraries, (std::string(base, strlen(base) - strlen("obj")) + "mtl").c_str());
}

struct Fitting {
    Libraries &libraries;
    ImportMaterial &material;

    void leave_out(const char *keyword, const std::string &name) const
    {
        if (!name.empty())
            import_warn(libraries.model, "the %s \"%s\" is left out", keyword, name.c_str());
    }

    /* If the picture is there, `values` become the map's gain. */
    bool map(ImportMapKind kind, const std::string &name, const texture_option_t &options,
             double *values = nullptr, size_t count = 1) const
    {
        if (name.empty())
            return false;
        ImportModel *model = libraries.model;
        const ImportPicture *&picture = libraries.pictures[name];
        bool is_quoted = name.size() > 2 && name.front() == '"' && name.back() == '"';
        std::string bare = is_quoted ? name.substr(1, name.size() - 2) : name;
        if (!picture)
            picture = shell::keep(
                model, std::vector<ImportPicture>{{import_keep_text(model, bare.c_str()), nullptr, 0}});
        ImportWrap wrap = options.clamp ? IMPORT_CLAMP : IMPORT_REPEAT;
        ImportMapChannel channel = options.imfchan == 'g'   ? IMPORT_GREEN
                                   : options.imfchan == 'b' ? IMPORT_BLUE
                                                            : IMPORT_RED;
        /* v runs up the picture, and is scaled from its bottom. */
        material.maps[kind] = {picture,
                               count == 1 ? channel : IMPORT_RED,
                               0,
                               {options.scale[0], options.scale[1]},
                               0,
                               {options.origin_offset[0], 1 - options.scale[1] - options.origin_offset[1]},
                               {wrap, wrap},
                               false};
        if (options.brightness != 0)
            leave_out("base of -mm for", name);
        if (options.turbulence[0] != 0 || options.turbulence[1] != 0)
            leave_out("turbulence of", name);
        bool exists = import_picture_exists(model, picture);
        if (exists && values)
            std::fill_n(values, count, options.contrast);
        return exists;
    }
};

/* Both kinds of picture go under `bump`. Read as heights, normals do little harm; the reverse would. */
bool holds_normals(const Source &source)
{
    return source.by_blender ||
           g_regex_match_simple("(normal|nrm|[-_ .](n|nm|nor|norm|ddn)[-_ .])[^/\\\\]*$",
                                source.values.bump_texname.c_str(),
                                GRegexCompileFlags(G_REGEX_RAW | G_REGEX_CASELESS), G_REGEX_MATCH_DEFAULT);
}

void fit_normal_and_bump(const Fitting &fitting, const Source &source)
{
    const material_t &values = source.values;
    ImportMaterial &material = fitting.material;
    if (fitting.map(IMPORT_MAP_NORMAL, values.normal_texname, values.normal_texopt))
        material.normal_scale = values.normal_texopt.bump_multiplier;
    if (!holds_normals(source) && fitting.map(IMPORT_MAP_BUMP, values.bump_texname, values.bump_texopt))
        material.bump_height *= values.bump_texopt.bump_multiplier * values.bump_texopt.contrast;
    else if (holds_normals(source) && values.normal_texname.empty() &&
             fitting.map(IMPORT_MAP_NORMAL, values.bump_texname, values.bump_texopt))
        material.normal_scale = values.bump_texopt.bump_multiplier;
    fitting.leave_out("displacement map", values.displacement_texname);
}

void fit_opacity(const Fitting &fitting, const Source &source)
{
    const material_t &values = source.values;
    ImportMaterial &material = fitting.material;
    material.alpha_mode = IMPORT_BLEND;
    /* Exporters disagree on which way the number runs, and nobody means a wholly invisible surface. */
    material.color[3] = values.dissolve > 0 ? values.dissolve : 1;
    /* A colour map that serves as the opacity map means its alpha. A separate one may be a grey mask. */
    if (fitting.map(IMPORT_MAP_OPACITY, values.alpha_texname, values.alpha_texopt) &&
        values.alpha_texopt.imfchan == 'm')
        material.maps[IMPORT_MAP_OPACITY].channel =
            values.alpha_texname == values.diffuse_texname ? IMPORT_ALPHA : IMPORT_ALPHA_OR_GREY;
    if (source.by_blender || (values.illum != 6 && values.illum != 7))
        return;
    /* These two models refract. */
    material.glass = material.thickness = material.color[3] = 1;
    bool is_tinted = values.transmittance[0] + values.transmittance[1] + values.transmittance[2] > 0;
    for (int i = 0; i < 3; i++)
        material.color[i] = is_tinted ? values.transmittance[i] : 1;
}

void fit_gloss(const Fitting &fitting, const Source &source)
{
    const material_t &values = source.values;
    ImportMaterial &material = fitting.material;
    bool is_glossy = values.shininess > 0 && values.specular[0] + values.specular[1] + values.specular[2] > 0;
    bool mirrors = values.illum == 3 || values.illum == 5 || (source.by_blender && values.illum == 6);
    material.roughness = values.roughness >= 0 ? values.roughness
                         : source.by_blender && values.shininess >= 0
                             ? 1 - std::sqrt(std::min(values.shininess / 1000, 1.0))
                         : is_glossy ? import_roughness_of_exponent(values.shininess)
                                     : material.roughness;
    material.metallic =
        source.by_blender && mirrors && values.roughness < 0 ? values.ambient[0] : values.metallic;
    /* Exporters write an index of 1 for what is not glass. */
    if (values.ior > 1)
        material.ior = values.ior;
    if (mirrors && !source.by_blender && values.roughness < 0) {
        material.specular_workflow = true;
        std::copy_n(values.specular, 3, material.specular_color);
        fitting.map(IMPORT_MAP_SPECULAR_COLOR, values.specular_texname, values.specular_texopt,
                    material.specular_color, 3);
    } else {
        fitting.map(IMPORT_MAP_SPECULAR, values.specular_texname, values.specular_texopt, &material.specular);
    }
    if (source.by_blender) {
        fitting.map(IMPORT_MAP_ROUGHNESS, values.specular_highlight_texname, values.specular_highlight_texopt,
                    &material.roughness);
        fitting.map(IMPORT_MAP_METALLIC, values.reflection_texname, values.reflection_texopt,
                    &material.metallic);
    } else {
        fitting.leave_out("reflection map", values.reflection_texname);
        if (values.roughness_texname.empty())
            material.by_glossiness = fitting.map(IMPORT_MAP_ROUGHNESS, values.specular_highlight_texname,
                                                 values.specular_highlight_texopt);
        material.glossiness = 1 - material.roughness;
    }
    fitting.map(IMPORT_MAP_ROUGHNESS, values.roughness_texname, values.roughness_texopt, &material.roughness);
    fitting.map(IMPORT_MAP_METALLIC, values.metallic_texname, values.metallic_texopt, &material.metallic);
}

void fit(const Fitting &fitting, const Source &source)
{
    const material_t &values = source.values;
    ImportMaterial &material = fitting.material;
    std::copy_n(values.diffuse, 3, material.color);
    std::copy_n(values.emission, 3, material.emission);
    std::fill_n(material.sheen, 3, values.sheen);
    material.sheen_roughness = 0.5;
    material.coat = values.clearcoat_thickness;
    material.coat_roughness = values.clearcoat_roughness;
    material.anisotropy = values.anisotropy;
    material.anisotropy_rotation = 2 * G_PI * values.anisotropy_rotation;
    if (!values.diffuse_texopt.colorspace.empty())
        material.color_space = g_intern_string(values.diffuse_texopt.colorspace.c_str());
    fit_opacity(fitting, source);
    fit_gloss(fitting, source);
    fit_normal_and_bump(fitting, source);
    fitting.map(IMPORT_MAP_COLOR, values.diffuse_texname, values.diffuse_texopt, material.color, 3);
    fitting.map(IMPORT_MAP_EMISSION, values.emissive_texname, values.emissive_texopt, material.emission, 3);
    fitting.map(IMPORT_MAP_SHEEN, values.sheen_texname, values.sheen_texopt, material.sheen, 3);
    if (values.ambient_texname != values.diffuse_texname)
        fitting.leave_out("ambient map", values.ambient_texname);
    for (const auto &[keyword, name] : values.unknown_parameter)
        if (keyword == "decal" || keyword.rfind("map_", 0) == 0)
            fitting.leave_out(keyword.c_str(), name);
}

} // namespace

std::map<std::string, const ImportMaterial *> read_materials(ImportModel *model, const ImportObjText &text,
                                                             bool has_colors)
{
    Libraries libraries = {model};
    for (guint i = 0; i < text.libraries->len; i++)
        read_libraries(libraries, static_cast<const char *>(text.libraries->pdata[i]));
    std::map<std::string, const ImportMaterial *> materials;
    for (guint i = 0; i < text.runs->len; i++) {
        std::string name = g_array_index(text.runs, ImportObjRun, i).material;
        if (materials.count(name))
            continue;
        ImportMaterial *material = import_material_new_grey(model);
        material->name = import_keep_text(model, name.c_str());
        if (has_colors)
            std::fill_n(material->color, 3, 1);
        if (const Source *source = find_source(libraries, name))
            fit({libraries, *material}, *source);
        else if (text.libraries->len > 0 && libraries.are_all_found && !name.empty() && name != "(null)")
            import_warn(model, "no material file has the material \"%s\"", name.c_str());
        materials[name] = material;
    }
    return materials;
}

} // namespace obj
