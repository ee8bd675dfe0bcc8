/* Reads grids with OpenVDB, and writes them as volume/vdb_stream.h describes.
 *
 * It is a process of its own because OpenVDB trusts the sizes in a file, so damage can crash it. Leaves are
 * decoded one at a time, so no grid is ever in memory twice. */
#include "volume/vdb_stream.h"

#include <openvdb/io/Archive.h>
#include <openvdb/io/GridDescriptor.h>
#include <openvdb/openvdb.h>

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace
{

using openvdb::GridBase;
using Half = openvdb::math::half;

constexpr int MOST_GRIDS = 1024;

/* A message for the user, unlike the library's own. */
struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Entry {
    openvdb::io::GridDescriptor descriptor;
    GridBase::Ptr grid; /* with its topology, but no voxels; null for an unknown type */
    std::streampos voxels;
    uint32_t compression = 0;
};

template <typename Visit> bool visit_typed(const GridBase &grid, Visit visit)
{
    using namespace openvdb;
    return grid.apply<TypeList<FloatGrid, DoubleGrid, Vec3SGrid, Vec3DGrid>>(visit);
}

/* A level set becomes fog, which reaches 1 at the inner edge of its band. */
template <typename Grid, typename Number>
void convert(const Grid &grid, bool is_level_set, typename Grid::ValueType value, Number *numbers)
{
    if constexpr (openvdb::VecTraits<typename Grid::ValueType>::IsVec)
        std::transform(value.asPointer(), value.asPointer() + 3, numbers, [](float x) { return Number(x); });
    else if (is_level_set)
        *numbers = std::clamp(static_cast<float>(-value / std::abs(grid.background())), 0.0f, 1.0f);
    else
        *numbers = static_cast<float>(value);
}

/* In the order of the file. The inside of a level set is made of tiles that are not active. */
template <typename Node, typename OnTile, typename OnLeaf>
void walk(const Node &node, bool is_level_set, OnTile on_tile, OnLeaf on_leaf)
{
    using Value = typename Node::ValueType;
    for (auto tile = node.cbeginValueAll(); tile; ++tile)
        if (is_level_set ? *tile < openvdb::zeroVal<Value>() : tile.isValueOn())
            on_tile(tile.getCoord(), static_cast<int>(Node::ChildNodeType::DIM), *tile);
    for (auto child = node.cbeginChildOn(); child; ++child) {
        if constexpr (Node::LEVEL > 1)
            walk(*child, is_level_set, on_tile, on_leaf);
        else
            on_leaf(*child);
    }
}

class Reader : openvdb::io::Archive
{
  public:
    Reader(const char *path, FILE *output) : output(output), file(path, std::ios::binary)
    {
        if (!file)
            throw Fault(strerror(errno));
        limit_resources(file.seekg(0, std::ios::end).tellg());
        int64_t magic = 0;
        if (!file.seekg(0).read(reinterpret_cast<char *>(&magic), sizeof magic) ||
            magic != openvdb::OPENVDB_MAGIC)
            throw Fault("it is not an OpenVDB file");
        /* The library would go on after the end, with whatever its counters held. */
        file.exceptions(std::ios::failbit | std::ios::badbit);
        readHeader(file.seekg(0));
        if (fileVersion() < openvdb::OPENVDB_FILE_VERSION_GRID_INSTANCING)
            throw Fault("its format is older than OpenVDB 1.0");
        openvdb::io::setStreamMetadataPtr(file, settings, false);
        setFormatVersion(file);
        setLibraryVersion(file);
        setDataCompression(file);
        openvdb::MetaMap().readMeta(file);
        int count = readGridCount(file);
        if (count < 0 || count > MOST_GRIDS)
            throw Fault("it is damaged, or passes the limit of " + std::to_string(MOST_GRIDS) + " grids");
        while (count-- > 0)
            entries.push_back(read_entry());
    }

    void write_catalogue()
    {
        for (const Entry &entry : entries)
            write_header(entry);
    }

    void write_grid(size_t index)
    {
        const Entry &entry = entries.at(index);
        if (!write_header(entry))
            return;
        const Entry &owner = owner_of(entry);
        file.seekg(owner.voxels);
        openvdb::io::setDataCompression(file, owner.compression);
        visit_typed(*owner.grid, [&](const auto &grid) {
            if (grid.saveFloatAsHalf())
                write_nodes<Half>(grid, is_level_set(entry));
            else
                write_nodes<float>(grid, is_level_set(entry));
        });
    }

  private:
    FILE *output;
    std::ifstream file;
    openvdb::io::StreamMetadata::Ptr settings = std::make_shared<openvdb::io::StreamMetadata>();
    std::vector<Entry> entries;

    /* Far more than any sound file of that size needs. */
    static void limit_resources(rlim_t file_size)
    {
        for (auto [resource, most] : {std::pair{RLIMIT_DATA, (rlim_t{128} << 20) + 128 * file_size},
                                      {RLIMIT_CPU, 10 + (file_size >> 20)},
                                      {RLIMIT_CORE, 0}}) {
            const rlimit limit = {most, most};
            setrlimit(resource, &limit);
        }
    }

    static bool is_level_set(const Entry &entry)
    {
        return entry.grid->getGridClass() == openvdb::GRID_LEVEL_SET &&
               (entry.grid->isType<openvdb::FloatGrid>() || entry.grid->isType<openvdb::DoubleGrid>());
    }

    Entry read_entry()
    {
        Entry entry;
        try {
            entry.grid = entry.descriptor.read(file);
        } catch (const openvdb::LookupError &) {
            /* A later OpenVDB's type. The library stops short of the grid's three offsets. */
            int64_t offsets[3];
            file.read(reinterpret_cast<char *>(offsets), sizeof offsets);
            entry.descriptor.setEndPos(offsets[2]);
        }
        if (entry.grid) {
            readGridCompression(file);
            entry.compression = openvdb::io::getDataCompression(file);
            entry.grid->readMeta(file);
            entry.grid->setSaveFloatAsHalf(entry.descriptor.saveFloatAsHalf());
            entry.grid->readTransform(file);
        }
        bool has_tree = entry.grid && !entry.descriptor.isInstance();
        if (has_tree)
            entry.grid->readTopology(file);
        entry.voxels = file.tellg();
        if (!inputHasGridOffsets() && has_tree) {
            entry.grid->deepCopyGrid()->readBuffers(file);
        } else if (inputHasGridOffsets() || !entry.grid) {
            if (entry.descriptor.getEndPos() < entry.voxels)
                throw std::range_error("a grid ends before it begins");
            file.seekg(entry.descriptor.getEndPos() - 1).get();
        }
        return entry;
    }

    /* The grid that holds its voxels. */
    const Entry &owner_of(const Entry &entry) const
    {
        if (!entry.descriptor.isInstance())
            return entry;
        for (const Entry &other : entries)
            if (other.grid && !other.descriptor.isInstance() &&
                other.descriptor.uniqueName() == entry.descriptor.instanceParentName())
                return other;
        throw std::range_error("an instance has no parent");
    }

    template <typename Grid> static void describe(const Grid &grid, bool is_level_set, PailVdbGrid &header)
    {
        openvdb::CoordBBox box;
        walk(
            grid.tree().root(), is_level_set,
            [&](openvdb::Coord origin, int size, auto) {
                box.expand(origin, size);
                header.tile_count++;
            },
            [&](const auto &leaf) {
                leaf.evalActiveBoundingBox(box);
                header.leaf_count++;
            });
        std::copy_n(box.min().data(), 3, header.min);
        std::copy_n(box.max().data(), 3, header.max);
        header.components = openvdb::VecTraits<typename Grid::ValueType>::Size;
        header.is_half = grid.saveFloatAsHalf();
        convert(grid, is_level_set, grid.background(), header.background);
    }

    /* False if the grid cannot be used. */
    bool write_header(const Entry &entry)
    {
        PailVdbGrid header = {};
        std::string refusal;
        if (!entry.grid || !visit_typed(*owner_of(entry).grid, [&](const auto &grid) {
                describe(grid, is_level_set(entry), header);
            }))
            refusal = "its type is " + entry.descriptor.gridType() + ", not floats or vectors of floats";
        else if (!entry.grid->transform().isLinear())
            refusal = "its transform is a frustum, not a matrix";
        else
            std::copy_n(entry.grid->transform().baseMap()->getAffineMap()->getMat4().asPointer(), 16,
                        *header.index_to_world);
        entry.descriptor.gridName().copy(header.name, sizeof header.name - 1);
        refusal.copy(header.refusal, sizeof header.refusal - 1);
        fwrite(&header, sizeof header, 1, output);
        return refusal.empty();
    }

    void write_node(openvdb::Coord origin, int size, bool is_leaf, const void *values, size_t bytes)
    {
        const PailVdbNode node = {{origin.x(), origin.y(), origin.z()}, size, is_leaf};
        fwrite(&node, sizeof node, 1, output);
        fwrite(values, bytes, 1, output);
    }

    template <typename Number, typename Grid> void write_nodes(const Grid &grid, bool is_level_set)
    {
        constexpr int components = openvdb::VecTraits<typename Grid::ValueType>::Size;
        openvdb::io::setGridBackgroundValuePtr(file, &grid.background());
        typename Grid::TreeType::LeafNodeType voxels;
        walk(
            grid.tree().root(), is_level_set,
            [&](openvdb::Coord origin, int size, auto value) {
                float numbers[components];
                convert(grid, is_level_set, value, numbers);
                write_node(origin, size, false, numbers, sizeof numbers);
            },
            [&](const auto &leaf) {
                voxels.readBuffers(file, grid.saveFloatAsHalf());
                Number numbers[PAIL_LEAF_VOXELS][components];
                for (int i = 0; i < PAIL_LEAF_VOXELS; i++)
                    convert(grid, is_level_set,
                            is_level_set || voxels.isValueOn(i) ? voxels.getValue(i) : grid.background(),
                            numbers[i]);
                write_node(leaf.origin(), PAIL_LEAF_SIZE, true, numbers, sizeof numbers);
            });
    }
};

} // namespace

int main(int count, char **arguments)
{
    /* The library logs to standard output. */
    FILE *output = fdopen(dup(STDOUT_FILENO), "wb");
    if (count < 2 || count > 3 || !output || !freopen("/dev/null", "w", stdout)) {
        fputs("pail-vdb reads OpenVDB files for Pail, which starts it when a scene needs it\n", stderr);
        return 2;
    }
    try {
        openvdb::initialize();
        Reader reader(arguments[1], output);
        if (count == 2)
            reader.write_catalogue();
        else
            reader.write_grid(std::stoul(arguments[2]));
        return fclose(output) != 0;
    } catch (const Fault &fault) {
        fputs(fault.what(), stderr);
    } catch (const std::exception &) {
        fputs("it is damaged or cut short", stderr);
    }
    return 1;
}
