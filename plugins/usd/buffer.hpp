/* One of the host's outputs. Only the host's thread touches it, so it may be resized while Pail renders. */
#pragma once

#include "values.hpp"

namespace pail
{

class Buffer : public HdRenderBuffer
{
  public:
    using HdRenderBuffer::HdRenderBuffer;

    bool converged = false;
    size_t shown = 0; /* the version of the picture that it holds, or 0 */

    bool Allocate(const GfVec3i &dimensions, HdFormat wanted, bool) override
    {
        _Deallocate();
        if (dimensions[0] < 0 || dimensions[1] < 0 || dimensions[2] != 1)
            return false;
        size = GfVec2i(dimensions[0], dimensions[1]);
        format = wanted;
        bytes.resize(HdDataSizeOfFormat(format) * size[0] * size[1]);
        return true;
    }

    /* Rows count from the bottom. */
    void write(int x, int y, const GfVec4d &value)
    {
        void *pixel = &bytes[HdDataSizeOfFormat(format) * (size_t(y) * size[0] + x)];
        const HdFormat component = HdGetComponentFormat(format);
        for (size_t i = 0, count = HdGetComponentCount(format); i < count; i++) {
            if (component == HdFormatFloat32)
                static_cast<float *>(pixel)[i] = float(value[i]);
            else if (component == HdFormatFloat16)
                static_cast<GfHalf *>(pixel)[i] = float(value[i]);
            else if (component == HdFormatInt32)
                static_cast<int32_t *>(pixel)[i] = int32_t(value[i]);
            else if (component == HdFormatUNorm8)
                static_cast<uint8_t *>(pixel)[i] = uint8_t(std::lround(std::clamp(value[i], 0.0, 1.0) * 255));
        }
    }

    // clang-format off
    unsigned GetWidth() const override { return size[0]; }
    unsigned GetHeight() const override { return size[1]; }
    unsigned GetDepth() const override { return 1; }
    HdFormat GetFormat() const override { return format; }
    bool IsMultiSampled() const override { return false; }
    void *Map() override { mappings++; return bytes.data(); }
    void Unmap() override { mappings--; }
    bool IsMapped() const override { return mappings > 0; }
    void Resolve() override {}
    bool IsConverged() const override { return converged; }
    // clang-format on

  private:
    GfVec2i size = GfVec2i(0);
    HdFormat format = HdFormatInvalid;
    std::vector<uint8_t> bytes;
    std::atomic<int> mappings = 0;

    void _Deallocate() override
    {
        size = GfVec2i(0);
        bytes = {};
        shown = 0;
        converged = false;
    }
};

} // namespace pail
