/* glTF's animations. A channel of the core format is one of KHR_animation_pointer that points into a node. */
#include <set>

#include "read/gltf_reader.hpp"

namespace gltf
{
namespace
{

using shell::at;
using shell::fail;

/* Empty for a channel that has no target. */
std::string pointer_of(const tinygltf::AnimationChannel &channel)
{
    const tinygltf::Value &pointer =
        member(extension(channel.target_extensions, "KHR_animation_pointer"), "pointer");
    if (channel.target_path == "pointer" && pointer.IsString())
        return pointer.Get<std::string>();
    return channel.target_node < 0
               ? ""
               : "/nodes/" + std::to_string(channel.target_node) + "/" + channel.target_path;
}

/* A node that has no weights of its own gets some once they are animated. */
void give_weights(Reader &reader, const std::string &pointer)
{
    if (!g_regex_match_simple("^/nodes/\\d{1,9}/weights(/|$)", pointer.c_str(), G_REGEX_RAW,
                              G_REGEX_MATCH_DEFAULT))
        return;
    int index = std::stoi(pointer.substr(strlen("/nodes/")));
    ImportNode &node = *at(reader.nodes, index, "node");
    if (node.weights || !node.mesh)
        return;
    std::vector<double> weights(node.mesh->weights, node.mesh->weights + node.mesh->weight_count);
    node.weights = shell::keep(reader.model, weights);
    reader.bind("/nodes/" + std::to_string(index) + "/weights", node.weights, weights.size(), {});
}

/* A pointer may end in the index of one number of a property. */
std::vector<Property> find_properties(const Reader &reader, const std::string &pointer)
{
    size_t slash = pointer.rfind('/');
    guint64 element = 0;
    bool is_element =
        g_ascii_string_to_unsigned(pointer.c_str() + slash + 1, 10, 0, G_MAXINT, &element, nullptr);
    std::vector<Property> found;
    auto [first, last] = reader.properties.equal_range(is_element ? pointer.substr(0, slash) : pointer);
    for (; first != last; ++first)
        if (element < first->second.count)
            found.push_back(is_element ? Property{first->second.values + element, 1} : first->second);
    return found;
}

ImportChannel read_channel(Reader &reader, const tinygltf::AnimationSampler &sampler,
                           const std::string &pointer, Property property)
{
    bool is_rotation = property.count == 4 && g_str_has_suffix(pointer.c_str(), "/rotation");
    ImportInterpolation interpolation = sampler.interpolation == "STEP"          ? IMPORT_STEP
                                        : sampler.interpolation == "CUBICSPLINE" ? IMPORT_CUBIC
                                        : is_rotation                            ? IMPORT_SPHERICAL
                                                                                 : IMPORT_LINEAR;
    std::vector<float> times = read_accessor<float>(reader.file, sampler.input, 1);
    std::vector<float> values =
        read_accessor<float>(reader.file, sampler.output, accessor_width(reader.file, sampler.output));
    if (times.empty() ||
        values.size() != times.size() * property.count * (interpolation == IMPORT_CUBIC ? 3 : 1))
        fail("the animation of %s has %zu numbers for %zu times", pointer.c_str(), values.size(),
             times.size());
    if (!std::all_of(times.begin(), times.end(), [](float time) { return std::isfinite(time); }) ||
        !std::is_sorted(times.begin(), times.end()))
        fail("the animation of %s has times that are out of order", pointer.c_str());
    return {property.values,
            property.count,
            times.size(),
            interpolation,
            shell::keep(reader.model, times),
            shell::keep(reader.model, values)};
}

void read_animation(Reader &reader, const tinygltf::Animation &animation)
{
    for (const tinygltf::AnimationChannel &source : animation.channels) {
        std::string pointer = pointer_of(source);
        give_weights(reader, pointer);
        std::vector<Property> properties = find_properties(reader, pointer);
        if (properties.empty())
            import_warn(reader.model, "the animation of \"%s\" is left out",
                        (pointer.empty() ? source.target_path : pointer).c_str());
        for (Property property : properties) {
            ImportChannel channel =
                read_channel(reader, at(animation.samplers, source.sampler, "sampler"), pointer, property);
            g_array_append_val(reader.model->channels, channel);
        }
    }
}

} // namespace

/* Some files have an animation for each object, and others several clips for one. So each plays, unless an
 * earlier one moves any of the same things. */
void read_animations(Reader &reader)
{
    std::set<std::string> moved;
    for (const tinygltf::Animation &animation : reader.file.document.animations) {
        auto is_moved = [&](const tinygltf::AnimationChannel &channel) {
            return moved.count(pointer_of(channel));
        };
        if (std::any_of(animation.channels.begin(), animation.channels.end(), is_moved)) {
            import_warn(reader.model, "where several animations move one thing, only the first plays");
            continue;
        }
        read_animation(reader, animation);
        for (const tinygltf::AnimationChannel &channel : animation.channels)
            moved.insert(pointer_of(channel));
        moved.erase("");
    }
}

} // namespace gltf
