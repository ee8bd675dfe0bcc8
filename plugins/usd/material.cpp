#include "material.hpp"

#include <pxr/base/tf/errorMark.h>

namespace pail
{

namespace
{

constexpr int FIRST_TILE = 1001, LAST_TILE = 1100, TILES_IN_ROW = 10;
constexpr int MAX_DEPTH = 64;
const std::string PRIMVAR_PREFIX = "primvar_";

/* The expressions of a node's result. */
struct Result {
    std::string color, alpha = "1";
    std::string coordinates = "color(s, t, 0)"; /* of a texture */
};

const VtValue &parameter(const HdMaterialNode2 &node, const char *name)
{
    static const VtValue nothing;
    auto found = node.parameters.find(TfToken(name));
    return found == node.parameters.end() ? nothing : found->second;
}

GfVec4f numbers(const HdMaterialNode2 &node, const char *name, GfVec4f fallback)
{
    std::vector<float> floats = to_floats(parameter(node, name), 4);
    return floats.empty() ? fallback : GfVec4f(floats.data());
}

const HdMaterialConnection2 *connection(const HdMaterialNode2 &node, const char *name)
{
    auto found = node.inputConnections.find(TfToken(name));
    return found == node.inputConnections.end() || found->second.empty() ? nullptr : &found->second[0];
}

/* Writes a shader of that kind, with a parameter for each of its arguments, and names it. */
void save_shader(Scene &scene, Shader &shader, const std::string &kind, const std::string &body,
                 const std::string &prim)
{
    std::vector<std::string> parameters;
    for (const auto &[name, argument] : shader.arguments)
        parameters.push_back(TfStringPrintf(
            "\n    %s%s %s = %s", TfStringStartsWith(name, PRIMVAR_PREFIX) ? "varying " : "",
            pail_type_name(argument.type), name.c_str(), argument.type == PAIL_TYPE_STRING ? "\"\"" : "0"));
    std::string source = "#include <pail/nodes/preview.sl>\n\n" + kind + " usd_" + kind + "(" +
                         TfStringJoin(parameters, ";") + ")\n{\n" + body + "}\n";
    shader.name = TfStringGetBeforeSuffix(scene.store(source, "usd_" + kind, "sl", prim));
}

/* Pail's name for the colour space that USD takes a picture to have. */
std::string guess_color_space(const std::string &file)
{
    TfErrorMark errors;
    HioImageSharedPtr image = HioImage::IsSupportedImageFile(file)
                                  ? HioImage::OpenForReading(file, 0, 0, HioImage::Auto, true)
                                  : nullptr;
    errors.Clear(); /* the renderer says what is wrong with the file */
    return !image ? "auto" : image->IsColorSpaceSRGB() ? "srgb" : "raw";
}

/* Writes one shader of a look. */
class Writer
{
  public:
    Writer(Scene &scene, const std::string &material, const HdMaterialNetwork2 &network, Look &look,
           Shader &shader)
        : scene(scene), material(material), network(network), look(look), shader(shader)
    {
    }

    void write_surface(const HdMaterialNode2 &node)
    {
        std::vector<std::string> inputs = {
            color(node, "", "diffuseColor", 0.18f),
            color(node, "", "emissiveColor", 0),
            number(node, "", "useSpecularWorkflow", 0),
            color(node, "", "specularColor", 0),
            number(node, "", "metallic", 0),
            number(node, "", "roughness", 0.5f),
            number(node, "", "clearcoat", 0),
            number(node, "", "clearcoatRoughness", 0.01f),
            number(node, "", "opacity", 1),
            number(node, "", "opacityThreshold", 0),
            argument("opacityMode", to_text(parameter(node, "opacityMode"), "transparent")),
            number(node, "", "ior", 1.5f),
            normal(node)};
        body += "    node_preview_surface(" + TfStringJoin(inputs, ", ") + ");\n";
        save_shader(scene, shader, "surface", body, material);
    }

    void write_displacement(const HdMaterialNode2 &node)
    {
        if (!connection(node, "displacement") && to_float(parameter(node, "displacement"), 0) == 0)
            return;
        std::string height = number(node, "amount_of_", "displacement", 0);
        body += "    node_preview_displacement(" + height + ");\n";
        save_shader(scene, shader, "displacement", body, material);
    }

  private:
    Scene &scene;
    const std::string &material;
    const HdMaterialNetwork2 &network;
    Look &look;
    Shader &shader;
    std::string body;
    std::map<SdfPath, std::optional<Result>> results; /* nothing for a node that gives none, or none yet */
    int depth = 0;

    template <typename T> std::string argument(const std::string &name, const T &value)
    {
        shader.set(name, value);
        return name;
    }

    /* ---- Inputs. One that is not connected is a parameter, whose name starts with `prefix`. */

    std::optional<Result> upstream(const HdMaterialConnection2 *from)
    {
        auto node = from ? network.nodes.find(from->upstreamNode) : network.nodes.end();
        if (node == network.nodes.end())
            return std::nullopt;
        if (depth > MAX_DEPTH) {
            scene.warn(material,
                       "nodes past the limit of " + std::to_string(MAX_DEPTH) + " in a row are left out");
            return std::nullopt;
        }
        auto [entry, is_new] = results.emplace(node->first, std::nullopt);
        if (is_new) {
            depth++;
            entry->second = write_node(node->second, "node" + std::to_string(results.size()) + "_");
            depth--;
        }
        return entry->second;
    }

    static std::string channel(const Result &result, const TfToken &output)
    {
        return output == "a" ? result.alpha
                             : result.color + (output == "g"   ? "[1]"
                                               : output == "b" ? "[2]"
                                                               : "[0]");
    }

    std::string number(const HdMaterialNode2 &node, const std::string &prefix, const char *name,
                       float fallback)
    {
        const HdMaterialConnection2 *from = connection(node, name);
        std::optional<Result> result = upstream(from);
        return result ? channel(*result, from->upstreamOutputName)
                      : argument(prefix + name, to_float(parameter(node, name), fallback));
    }

    std::string color(const HdMaterialNode2 &node, const std::string &prefix, const char *name,
                      float fallback)
    {
        const HdMaterialConnection2 *from = connection(node, name);
        if (std::optional<Result> result = upstream(from))
            return from->upstreamOutputName.size() == 1
                       ? "color(" + channel(*result, from->upstreamOutputName) + ")"
                       : result->color;
        return argument(prefix + name, GfVec3f(numbers(node, name, GfVec4f(fallback)).data()));
    }

    std::string normal(const HdMaterialNode2 &node)
    {
        if (std::optional<Result> result = upstream(connection(node, "normal")))
            return "node_preview_normal(" + result->color + ", " + result->coordinates + ")";
        GfVec3f local(numbers(node, "normal", GfVec4f(0)).data());
        return local[0] == 0 && local[1] == 0
                   ? "N"
                   : "node_preview_normal(" + argument("local_normal", local) + ", color(s, t, 0))";
    }

    /* ---- Nodes */

    std::string keep(const std::string &name, const std::string &expression)
    {
        body += "    color " + name + " = " + expression + ";\n";
        return name;
    }

    std::optional<Result> write_node(const HdMaterialNode2 &node, const std::string &prefix)
    {
        const std::string &type = node.nodeTypeId.GetString();
        if (type == "UsdUVTexture")
            return write_texture(node, prefix);
        if (type == "UsdTransform2d") {
            std::vector<std::string> inputs = {color(node, prefix, "in", 0), color(node, prefix, "scale", 1),
                                               number(node, prefix, "rotation", 0),
                                               color(node, prefix, "translation", 0)};
            return Result{keep(prefix + "result", "node_transform_2d(" + TfStringJoin(inputs, ", ") + ")")};
        }
        if (TfStringStartsWith(type, "UsdPrimvarReader_") && !TfStringEndsWith(type, "string") &&
            !TfStringEndsWith(type, "matrix"))
            return Result{keep(prefix + "result", read_primvar(node, type.substr(type.find('_') + 1)))};
        scene.warn(material, "the node \"" + type + "\" is left out");
        return std::nullopt;
    }

    /* The first coordinates are the surface's s and t, by which the renderer sizes the footprints of rays. */
    std::string read_primvar(const HdMaterialNode2 &node, const std::string &type)
    {
        std::vector<PrimvarReader> &readers = look.readers;
        TfToken primvar(to_text(parameter(node, "varname")));
        auto st = std::find_if(readers.begin(), readers.end(),
                               [](const PrimvarReader &reader) { return reader.width == 2; });
        bool is_st = type == "float2" && (st == readers.end() || st->primvar == primvar);
        int width = is_st ? 2 : type == "float" || type == "int" ? 1 : 3;
        auto reader = std::find_if(readers.begin(), readers.end(), [&](const PrimvarReader &known) {
            return known.primvar == primvar && known.width == width;
        });
        if (reader == readers.end()) {
            std::string name = PRIMVAR_PREFIX + std::to_string(readers.size()) + "_" +
                               TfMakeValidIdentifier(primvar.GetString().substr(0, 64));
            reader = readers.insert(reader, {primvar, is_st ? "st" : name, width,
                                             GfVec3f(numbers(node, "fallback", GfVec4f(0)).data())});
        }
        return is_st        ? "color(s, t, 0)"
               : width == 1 ? argument(reader->parameter, reader->fallback[0])
                            : argument(reader->parameter, reader->fallback);
    }

    /* By their UDIM numbers, or under 0 if the picture has no tiles. */
    std::map<int, std::string> locate_tiles(const SdfAssetPath &asset)
    {
        std::map<int, std::string> files;
        const std::string &pattern =
            asset.GetResolvedPath().empty() ? asset.GetAssetPath() : asset.GetResolvedPath();
        for (int tile = FIRST_TILE; tile <= LAST_TILE && TfStringContains(pattern, "<UDIM>"); tile++) {
            std::string path = TfStringReplace(pattern, "<UDIM>", std::to_string(tile));
            if (ArResolvedPath resolved = ArGetResolver().Resolve(path))
                files[tile] = scene.locate(SdfAssetPath(path, resolved), material);
        }
        if (files.empty() && !asset.GetAssetPath().empty())
            if (std::string file = scene.locate(asset, material); !file.empty())
                files[0] = file;
        return files;
    }

    std::string wrap(const HdMaterialNode2 &node, const std::string &prefix, const char *name)
    {
        std::string mode = to_text(parameter(node, name));
        return argument(prefix + name, mode == "repeat"                      ? "periodic"
                                       : mode == "clamp" || mode == "mirror" ? mode
                                                                             : "black");
    }

    Result write_texture(const HdMaterialNode2 &node, const std::string &prefix)
    {
        Result result = {prefix + "rgb", prefix + "a", color(node, prefix, "st", 0)};
        GfVec4f fallback = numbers(node, "fallback", GfVec4f(0, 0, 0, 1));
        keep(result.color, argument(prefix + "fallback", GfVec3f(fallback.data())));
        body += "    float " + result.alpha + " = " + argument(prefix + "fallback_a", fallback[3]) + ";\n";
        std::map<int, std::string> files =
            locate_tiles(parameter(node, "file").GetWithDefault<SdfAssetPath>());
        if (files.empty())
            return result;

        std::string given = to_text(parameter(node, "sourceColorSpace"));
        std::string space =
            argument(prefix + "colorspace", given == "raw"    ? given
                                            : given == "sRGB" ? "srgb"
                                                              : guess_color_space(files.begin()->second));
        for (const auto &[tile, file] : files) {
            std::string where = tile ? TfStringPrintf("%d, %d", (tile - FIRST_TILE) % TILES_IN_ROW,
                                                      (tile - FIRST_TILE) / TILES_IN_ROW)
                                     : wrap(node, prefix, "wrapS") + ", " + wrap(node, prefix, "wrapT");
            std::vector<std::string> inputs = {
                argument(prefix + "file" + (tile ? std::to_string(tile) : ""), file),
                space,
                where,
                result.coordinates,
                result.color,
                result.alpha};
            body +=
                (tile ? "    node_uv_tile(" : "    node_uv_texture(") + TfStringJoin(inputs, ", ") + ");\n";
        }
        GfVec4f scale = numbers(node, "scale", GfVec4f(1)), bias = numbers(node, "bias", GfVec4f(0));
        body += "    " + result.color + " = " + result.color + " * " +
                argument(prefix + "scale", GfVec3f(scale.data())) + " + " +
                argument(prefix + "bias", GfVec3f(bias.data())) + ";\n";
        body += "    " + result.alpha + " = " + result.alpha + " * " +
                argument(prefix + "scale_a", scale[3]) + " + " + argument(prefix + "bias_a", bias[3]) + ";\n";
        return result;
    }
};

const HdMaterialNode2 *preview_surface(const HdMaterialNetwork2 &network, const TfToken &terminal)
{
    auto end = network.terminals.find(terminal);
    auto node =
        end == network.terminals.end() ? network.nodes.end() : network.nodes.find(end->second.upstreamNode);
    return node != network.nodes.end() && node->second.nodeTypeId == "UsdPreviewSurface" ? &node->second
                                                                                         : nullptr;
}

std::shared_ptr<const Look> translate(Scene &scene, const std::string &name,
                                      const HdMaterialNetwork2 &network)
{
    const HdMaterialNode2 *surface = preview_surface(network, HdMaterialTerminalTokens->surface);
    if (!surface)
        return nullptr;
    auto look = std::make_shared<Look>();
    Writer(scene, name, network, *look, look->surface).write_surface(*surface);
    if (const HdMaterialNode2 *displacement =
            preview_surface(network, HdMaterialTerminalTokens->displacement))
        Writer(scene, name, network, *look, look->displacement).write_displacement(*displacement);
    return look;
}

} // namespace

std::shared_ptr<const Look> make_display_look(Scene &scene)
{
    const SdfPath root("/Surface");
    HdMaterialNetwork2 network;
    network.terminals[HdMaterialTerminalTokens->surface] = {root, TfToken()};
    HdMaterialNode2 &surface = network.nodes[root] = {
        TfToken("UsdPreviewSurface"), {{TfToken("opacityMode"), VtValue(TfToken("presence"))}}, {}};
    auto feed = [&](const char *input, const char *type, const TfToken &primvar, const VtValue &fallback) {
        SdfPath path = root.AppendChild(primvar);
        network.nodes[path] = {
            TfToken(type), {{TfToken("varname"), VtValue(primvar)}, {TfToken("fallback"), fallback}}, {}};
        surface.inputConnections[TfToken(input)] = {{path, TfToken("result")}};
    };
    feed("diffuseColor", "UsdPrimvarReader_float3", HdTokens->displayColor, VtValue(GfVec3f(0.5f)));
    feed("opacity", "UsdPrimvarReader_float", HdTokens->displayOpacity, VtValue(1.0f));
    return translate(scene, "the display colour", network);
}

HdDirtyBits Material::GetInitialDirtyBitsMask() const
{
    return AllDirty;
}

void Material::Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits)
{
    const HdRenderIndex &index = delegate->GetRenderIndex();
    name = origin_of(index, GetId()).GetString();
    network = HdConvertToHdMaterialNetwork2(
        delegate->GetMaterialResource(GetId()).GetWithDefault<HdMaterialNetworkMap>());
    other_contexts.clear();
    if (HdContainerDataSourceHandle contexts =
            HdContainerDataSource::Cast(find_source(index, GetId(), "material")))
        for (const TfToken &context : contexts->GetNames())
            if (!context.IsEmpty() && context.GetString()[0] != '_')
                other_contexts += (other_contexts.empty() ? "" : ", ") +
                                  (context == "mtlx" ? "MaterialX" : context.GetString());
    translated.reset();
    static_cast<Scene *>(param)->changed = true;
    *bits = Clean;
}

std::shared_ptr<const Look> Material::look(Scene &scene)
{
    if (!translated)
        translated = translate(scene, name, network);
    return *translated;
}

void Material::warn_of_stand_in(Scene &scene, const char *stand_in)
{
    if (look(scene) && other_contexts.empty())
        return;
    std::string cause = other_contexts.empty() ? "it has no UsdPreviewSurface"
                                               : "Pail does not read its network for " + other_contexts;
    scene.warn(name, cause + "; " + stand_in + " stands in");
}

} // namespace pail
