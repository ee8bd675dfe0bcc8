/* What the parts of the glTF reader share. */
#pragma once

#include "read/gltf_file.hpp"

namespace gltf
{

/* A value of the model that a channel may animate. */
struct Property {
    double *values;
    size_t count;
};

struct Reader {
    ImportModel *model;
    File file = {};
    std::vector<const ImportMaterial *> materials = {}; /* the default one is last */
    std::map<int, ImportMesh *> meshes = {};
    std::map<std::pair<int, int>, const float *> attributes = {}; /* by accessor and use */
    std::vector<ImportNode *> nodes = {};
    std::multimap<std::string, Property> properties = {}; /* by JSON pointer; a texture may fill two maps */

    /* Copies the file's numbers to `values`, and registers those for the animations that point there. */
    void bind(const std::string &pointer, double *values, size_t count, const std::vector<double> &given);
    void bind(const std::string &pointer, double &value, double given)
    {
        bind(pointer, &value, 1, {given});
    }
    /* The same for the member `name` of an extension at `pointer`. */
    void bind(const std::string &pointer, const tinygltf::Value &owner, const char *name, double *values,
              size_t count = 1);
};

/* Each gives a value of no type for what is not there. */
const tinygltf::Value &extension(const tinygltf::ExtensionMap &extensions, const char *name);
const tinygltf::Value &member(const tinygltf::Value &owner, const char *name);

inline int integer(const tinygltf::Value &value, int otherwise)
{
    return value.IsInt() ? value.GetNumberAsInt() : otherwise;
}

void read_materials(Reader &reader);
ImportMesh *read_mesh(Reader &reader, int index);
void read_animations(Reader &reader);

} // namespace gltf
