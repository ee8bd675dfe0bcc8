/* The render delegate "Pail". Each time that the host draws, its pass shows the picture so far, and starts
 * another if anything has changed. */
#include "buffer.hpp"
#include "camera.hpp"
#include "delegate.hpp"
#include "live_render.hpp"

namespace pail
{

namespace
{

enum class Output { NONE, COLOR, DEPTH, CAMERA_DEPTH, NORMAL, EYE_NORMAL, PRIM_ID, INSTANCE_ID };

struct OutputKind {
    const char *name;
    Output output;
    HdFormat format;
    unsigned needs;
};

OutputKind find_output(const TfToken &name)
{
    static const OutputKind kinds[] = {
        {"color", Output::COLOR, HdFormatFloat32Vec4, 0},
        {"depth", Output::DEPTH, HdFormatFloat32, 0},
        {"cameraDepth", Output::CAMERA_DEPTH, HdFormatFloat32, 0},
        {"normal", Output::NORMAL, HdFormatFloat32Vec3, PAIL_WITH_NORMAL},
        {"Neye", Output::EYE_NORMAL, HdFormatFloat32Vec3, PAIL_WITH_NORMAL},
        {"primId", Output::PRIM_ID, HdFormatInt32, PAIL_WITH_OBJECT_IDS},
        {"instanceId", Output::INSTANCE_ID, HdFormatInt32, PAIL_WITH_OBJECT_IDS}};
    for (const OutputKind &kind : kinds)
        if (name == kind.name)
            return kind;
    return {"", Output::NONE, HdFormatInvalid, 0};
}

/* Turns Pail's pixels into one of Hydra's outputs. */
class Painter
{
  public:
    Painter(const Scene &scene, const View &view, const HdRenderPassAovBinding &binding)
        : scene(scene), view(view), output(find_output(binding.aovName).output), scale(scale_of(view)),
          to_eye(rigid(view.camera_to_world[0]).GetInverse())
    {
        std::vector<float> floats = to_floats(binding.clearValue, 4);
        clear = floats.empty() ? GfVec4f(0) : GfVec4f(floats.data());
    }

    GfVec4d operator()(const Pixel &pixel) const
    {
        const double z = pixel.z / scale;
        if (output == Output::COLOR)
            return pixel.color + (1 - pixel.color[3]) * clear;
        if (!(pixel.z < 1e30f))
            return clear;
        if (output == Output::DEPTH)
            return GfVec4d((view.projection.Transform(GfVec3d(0, 0, -z))[2] + 1) / 2);
        if (output == Output::CAMERA_DEPTH)
            return GfVec4d(z);
        if (output == Output::NORMAL || output == Output::EYE_NORMAL) {
            GfVec3d normal = (output == Output::NORMAL ? GfVec3d(pixel.normal)
                                                       : to_eye.TransformDir(GfVec3d(pixel.normal)))
                                 .GetNormalized();
            return {normal[0], normal[1], normal[2], 1};
        }
        Pick pick = TfMapLookupByValue(scene.picks, pixel.id, Pick());
        return output == Output::NONE ? GfVec4d(clear)
                                      : GfVec4d(output == Output::PRIM_ID ? pick.prim : pick.instance);
    }

  private:
    const Scene &scene;
    const View &view;
    Output output;
    double scale;
    GfMatrix4d to_eye;
    GfVec4f clear;
};

/* The pixels of the buffers that the camera fills, with rows counted from the bottom. */
GfRect2i find_window(const HdRenderPassState &state, const HdRenderBuffer &buffer)
{
    if (!state.GetFraming().IsValid()) {
        const GfVec4f &viewport = state.GetViewport();
        return {GfVec2i(0), int(viewport[2]), int(viewport[3])};
    }
    const GfRect2i &data = state.GetFraming().dataWindow;
    return {GfVec2i(data.GetMinX(), int(buffer.GetHeight()) - 1 - data.GetMaxY()), data.GetWidth(),
            data.GetHeight()};
}

/* A host that frames an empty stage gives a camera whose matrix is out of all range. */
bool sees_anything(const HdCamera *camera)
{
    return camera && camera->GetTransform().GetRow3(2).GetLength() < 1e30;
}

class Pass : public HdRenderPass
{
  public:
    Pass(HdRenderIndex *index, const HdRprimCollection &collection, Delegate &delegate, LiveRender &render)
        : HdRenderPass(index, collection), delegate(delegate), scene(delegate.scene), render(render)
    {
    }

    bool IsConverged() const override
    {
        return converged;
    }

  private:
    Delegate &delegate;
    Scene &scene;
    LiveRender &render;
    View shown_view; /* of the picture under way */
    bool converged = false;

    bool is_interactive() const
    {
        return delegate.GetRenderSetting(HdRenderSettingsTokens->enableInteractive, true);
    }

    /* An error ends a batch render with a failure, but would take the renderer from an artist's viewport. */
    void pass_on_messages()
    {
        for (const auto &[severity, message] : render.take_messages()) {
            if (severity == PAIL_SEVERITY_ERROR && !is_interactive())
                TF_RUNTIME_ERROR("Pail: %s", message.c_str());
            else
                TF_WARN("Pail: %s%s", severity == PAIL_SEVERITY_ERROR ? "error: " : "", message.c_str());
        }
    }

    void follow_state(const HdRenderPassState &state, const TfTokenVector &render_tags, GfVec2i size)
    {
        const auto *camera = static_cast<const Camera *>(state.GetCamera());
        Settings settings = delegate.settings(*GetRenderIndex());
        for (const HdRenderPassAovBinding &binding : state.GetAovBindings()) {
            settings.outputs |= find_output(binding.aovName).needs;
            if (find_output(binding.aovName).output == Output::NONE)
                scene.warn(binding.aovName, "Pail has no such output");
        }
        bool culls_backs = state.GetCullStyle() == HdCullStyleBackUnlessDoubleSided;
        scene.use({render_tags, GetRprimCollection(), culls_backs}, settings,
                  camera->view(scene, settings, state.GetProjectionMatrix(), size));
        scene.use_shutter(*GetRenderIndex(), camera->shutter(settings));
    }

    /* Until a picture of a new size comes, the old one is stretched. */
    void paint(const Picture &picture, const HdRenderPassAovBinding &binding, Buffer &buffer,
               const GfRect2i &window) const
    {
        const Painter painter(scene, shown_view, binding);
        const GfVec4d empty = painter(Pixel());
        for (int y = 0; y < int(buffer.GetHeight()); y++) {
            int64_t row = int64_t(window.GetMaxY() - y) * picture.size[1] / window.GetHeight();
            for (int x = 0; x < int(buffer.GetWidth()); x++) {
                int64_t column = int64_t(x - window.GetMinX()) * picture.size[0] / window.GetWidth();
                bool is_covered = window.Contains(GfVec2i(x, y)) && !picture.pixels.empty();
                buffer.write(x, y,
                             is_covered ? painter(picture.pixels[row * picture.size[0] + column]) : empty);
            }
        }
    }

    Buffer *buffer_of(const HdRenderPassAovBinding &binding) const
    {
        return dynamic_cast<Buffer *>(
            binding.renderBuffer
                ? binding.renderBuffer
                : GetRenderIndex()->GetBprim(HdPrimTypeTokens->renderBuffer, binding.renderBufferId));
    }

    void _Execute(const HdRenderPassStateSharedPtr &state, const TfTokenVector &render_tags) override
    {
        const HdRenderPassAovBindingVector &bindings = state->GetAovBindings();
        const Buffer *first = bindings.empty() ? nullptr : buffer_of(bindings[0]);
        const GfRect2i window = first ? find_window(*state, *first) : GfRect2i();
        const bool can_render = window.IsValid() && sees_anything(state->GetCamera());
        if (can_render)
            follow_state(*state, render_tags, window.GetSize());
        const LiveRender::Phase phase = render.phase;
        converged = !can_render || (phase == LiveRender::FINISHED && !scene.changed);

        for (const HdRenderPassAovBinding &binding : bindings) {
            Buffer *buffer = buffer_of(binding);
            if (!buffer)
                continue;
            buffer->converged = converged;
            if (can_render && (converged || is_interactive()))
                render.read([&](const Picture &picture) {
                    if (std::exchange(buffer->shown, picture.version) != picture.version)
                        paint(picture, binding, *buffer, window);
                });
        }
        /* A draft is never interrupted, or a long drag would show nothing. */
        if (can_render && scene.changed && phase != LiveRender::DRAFTING) {
            render.stop();
            scene.commit();
            shown_view = scene.view;
            render.start(is_interactive());
        }
        pass_on_messages();
    }
};

class ViewportDelegate : public Delegate
{
  public:
    ViewportDelegate(std::unique_ptr<LiveRender> render, const HdRenderSettingsMap &given)
        : Delegate(*render, render->folder, given), render(std::move(render))
    {
    }

    HdRenderPassSharedPtr CreateRenderPass(HdRenderIndex *index, const HdRprimCollection &collection) override
    {
        return std::make_shared<Pass>(index, collection, *this, *render);
    }

    HdAovDescriptor GetDefaultAovDescriptor(const TfToken &name) const override
    {
        OutputKind kind = find_output(name);
        VtValue clear = kind.format == HdFormatFloat32Vec4   ? VtValue(GfVec4f(0))
                        : kind.format == HdFormatFloat32Vec3 ? VtValue(GfVec3f(0))
                        : kind.format == HdFormatInt32       ? VtValue(-1)
                                                       : VtValue(kind.output == Output::DEPTH ? 1.0f : 0.0f);
        return {kind.format, false, clear};
    }

  private:
    std::unique_ptr<LiveRender> render;
};

} // namespace

} // namespace pail

PXR_NAMESPACE_OPEN_SCOPE

class HdPailRendererPlugin final : public HdRendererPlugin
{
  public:
    bool IsSupported(const HdRendererCreateArgs &, std::string *) const override
    {
        return true;
    }

    HdRenderDelegate *CreateRenderDelegate() override
    {
        return CreateRenderDelegate({});
    }

    HdRenderDelegate *CreateRenderDelegate(const HdRenderSettingsMap &settings) override
    {
        auto render = std::make_unique<pail::LiveRender>();
        if (render->fault.empty())
            return new pail::ViewportDelegate(std::move(render), settings);
        TF_RUNTIME_ERROR("Pail: %s", render->fault.c_str());
        return nullptr;
    }

    void DeleteRenderDelegate(HdRenderDelegate *delegate) override
    {
        delete delegate;
    }
};

TF_REGISTRY_FUNCTION(TfType)
{
    HdRendererPluginRegistry::Define<HdPailRendererPlugin>();
}

TF_REGISTRY_FUNCTION(HdSceneIndexPlugin)
{
    HdSceneIndexPluginRegistry::GetInstance().RegisterSceneIndexForRenderer(
        "Pail",
        [](const std::string &, const HdSceneIndexBaseRefPtr &input, const HdContainerDataSourceHandle &) {
            return pail::simplify_scene(input);
        },
        nullptr, 0, HdSceneIndexPluginRegistry::InsertionOrderAtEnd);
}

PXR_NAMESPACE_CLOSE_SCOPE
