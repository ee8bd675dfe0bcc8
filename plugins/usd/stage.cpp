/* The formats of pail-import-usd. It is a host of Hydra with the delegate's translation, and RIB as its
 * target. */
#include "camera.hpp"
#include "delegate.hpp"
#include "geometry.hpp"
#include "light.hpp"
#include "shot.hpp"

#include <pxr/usd/usdGeom/pointInstancer.h>

#include <fstream>

extern "C" {
#include "stage_rib.h"
}

namespace pail
{

namespace
{

constexpr int DEFAULT_SIDE = 960;

/* The framing suits the stage at so many times, so that frames which are rendered apart match. */
constexpr int SURVEYED_TIMES = 5;

/* Passes on what USD and the translation have to say. */
class DiagnosticSink : public TfDiagnosticMgr::Delegate
{
  public:
    explicit DiagnosticSink(const ImportListener &listener) : listener(listener)
    {
        TfDiagnosticMgr::GetInstance().AddDelegate(this);
    }
    ~DiagnosticSink() override
    {
        TfDiagnosticMgr::GetInstance().RemoveDelegate(this);
    }

    void report(PailSeverity severity, const std::string &message)
    {
        std::string line = TfStringTrim(TfStringReplace(message, "\n", " "));
        std::lock_guard guard(lock);
        if (reported.insert(line).second)
            (severity == PAIL_SEVERITY_ERROR ? listener.error : listener.warning)(listener.user,
                                                                                  line.c_str());
    }

    void IssueError(const TfError &error) override
    {
        report(PAIL_SEVERITY_ERROR, error.GetCommentary());
    }
    void IssueFatalError(const TfCallContext &, const std::string &message) override
    {
        report(PAIL_SEVERITY_ERROR, message);
    }
    void IssueStatus(const TfStatus &) override
    {
    }
    /* USD only warns of a layer or prim that it cannot compose, though a part of the scene is then missing.
     */
    void IssueWarning(const TfWarning &warning) override
    {
        std::string message = warning.GetCommentary();
        message = message.substr(0, message.find(" (instantiating stage"));
        bool composes = TfStringContains(warning.GetSourceFunction(), "_ReportErrors");
        if (TfStringContains(message, "file format") && TfStringContains(message, ".mtlx"))
            report(PAIL_SEVERITY_WARNING, "MaterialX is left out: " + message);
        else
            report(composes ? PAIL_SEVERITY_ERROR : PAIL_SEVERITY_WARNING, message);
    }

  private:
    const ImportListener &listener;
    std::mutex lock;
    std::set<std::string> reported;
};

class RibTarget : public Target
{
  public:
    RibTarget(StageRib *writer, DiagnosticSink &diagnostics) : writer(writer), diagnostics(diagnostics)
    {
    }

    PailHandle put(PailRecordKind kind, PailHandle, const void *definition, GError **) override
    {
        return stage_rib_add(writer, kind, definition);
    }
    /* Each frame is written whole. */
    void remove(PailHandle) override
    {
    }
    void report(PailSeverity severity, const std::string &message) override
    {
        diagnostics.report(severity, message);
    }

  private:
    StageRib *writer;
    DiagnosticSink &diagnostics;
};

/* Hydra syncs only the prims that a task's pass would draw. */
class SyncPass : public HdRenderPass
{
    using HdRenderPass::HdRenderPass;
    void _Execute(const HdRenderPassStateSharedPtr &, const TfTokenVector &) override
    {
    }
};

class SyncTask : public HdTask
{
  public:
    SyncTask(HdRenderPassSharedPtr pass, const TfTokenVector &tags)
        : HdTask(SdfPath()), pass(std::move(pass)), tags(tags)
    {
    }

    void Sync(HdSceneDelegate *, HdTaskContext *, HdDirtyBits *) override
    {
        pass->Sync();
    }
    void Prepare(HdTaskContext *, HdRenderIndex *) override
    {
    }
    void Execute(HdTaskContext *) override
    {
    }
    const TfTokenVector &GetRenderTags() const override
    {
        return tags;
    }

  private:
    HdRenderPassSharedPtr pass;
    TfTokenVector tags;
};

class StageDelegate : public Delegate
{
  public:
    using Delegate::Delegate;

    HdRenderPassSharedPtr CreateRenderPass(HdRenderIndex *index, const HdRprimCollection &collection) override
    {
        return std::make_shared<SyncPass>(index, collection);
    }
};

class Converter
{
  public:
    Converter(const UsdStageRefPtr &stage, const Shot &shot, const ImportOptions &options, StageRib *writer,
              DiagnosticSink &diagnostics)
        : stage(stage), shot(shot), options(options), writer(writer), target(writer, diagnostics),
          delegate(target, std::filesystem::absolute(options.texture_folder).lexically_normal(),
                   shot.delegate_settings),
          scene(delegate.scene), index(HdRenderIndex::New(&delegate, {}))
    {
        UsdImagingSceneIndices indices = UsdImagingCreateSceneIndices({});
        clock = indices.stageSceneIndex;
        HdsiSceneGlobalsSceneIndexRefPtr globals = HdsiSceneGlobalsSceneIndex::New(indices.finalSceneIndex);
        globals->SetActiveRenderSettingsPrimPath(shot.settings);
        globals->SetTimeCodesPerSecond(stage->GetTimeCodesPerSecond());
        index->InsertSceneIndex(simplify_scene(globals), SdfPath::AbsoluteRootPath());
        /* Last, since light linking learns only of the prims that it sees arrive. */
        clock->SetTime(stage->GetStartTimeCode());
        clock->SetStage(stage);
        scene.selection = {shot.render_tags,
                           HdRprimCollection(HdTokens->geometry, HdReprSelector(HdReprTokens->refined))};
        tasks = {std::make_shared<SyncTask>(
            delegate.CreateRenderPass(index.get(), scene.selection.collection), shot.render_tags)};
    }

    bool write(GError **error)
    {
        const GArray *frames = options.frames;
        const double start = stage->GetStartTimeCode();
        if (!survey(start, frames->len > 0 ? stage->GetEndTimeCode() : start, error))
            return false;
        if (frames->len == 0)
            write_frame(1, start, std::string(options.picture) + ".tif");
        for (guint i = 0; i < frames->len; i++) {
            int frame = g_array_index(frames, int, i);
            write_frame(frame, frame, TfStringPrintf("%s.%04d.tif", options.picture, frame));
        }
        return true;
    }

  private:
    UsdStageRefPtr stage;
    const Shot &shot;
    const ImportOptions &options;
    StageRib *writer;
    RibTarget target;
    StageDelegate delegate;
    Scene &scene;
    std::unique_ptr<HdRenderIndex> index;
    UsdImagingStageSceneIndexRefPtr clock;
    HdTaskSharedPtrVector tasks;

    void sync(double time)
    {
        clock->SetTime(time);
        HdEngine().Execute(index.get(), &tasks);
    }

    /* Like any model, the stage is turned upright, and moved to the origin if it is far from there. */
    bool survey(double start, double end, GError **error)
    {
        bool z_is_up = options.up ? options.up == 'z' : UsdGeomGetStageUpAxis(stage) == UsdGeomTokens->z;
        GfMatrix4d upright =
            z_is_up ? GfMatrix4d(1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1) : GfMatrix4d(1);
        GfRange3d bound;
        for (int i = 0; i < (end > start ? SURVEYED_TIMES : 1); i++) {
            sync(start + (end - start) * i / (SURVEYED_TIMES - 1));
            for (const Geometry *prim : scene.geometry)
                bound.UnionWith(prim->bound(scene.selection));
        }
        if (bound.IsEmpty()) {
            target.report(PAIL_SEVERITY_WARNING, "the stage has no geometry to show");
            bound = {GfVec3d(-1), GfVec3d(1)};
        }
        bound = GfBBox3d(bound, upright).ComputeAlignedRange();
        GfVec3d origin(0);
        if (!stage_rib_survey(writer, bound.GetMin().data(), bound.GetMax().data(), origin.data(), error))
            return false;
        scene.root = {upright * GfMatrix4d().SetTranslate(-origin)};
        return true;
    }

    View look_through(const Camera &camera, const Settings &settings)
    {
        GfVec2i size = shot.size;
        if (size[0] <= 0 || size[1] <= 0) {
            double aspect =
                std::clamp(camera.GetHorizontalAperture() / camera.GetVerticalAperture() / shot.pixel_aspect,
                           0.1f, 10.0f);
            size = GfVec2i(int(std::lround(DEFAULT_SIDE * std::min(aspect, 1.0))),
                           int(std::lround(DEFAULT_SIDE / std::max(aspect, 1.0))));
        }
        GfMatrix4d projection = CameraUtilConformedWindow(camera.ComputeProjectionMatrix(), shot.conforming,
                                                          double(shot.pixel_aspect) * size[0] / size[1]);
        return camera.view(scene, settings, projection, size);
    }

    void write_frame(int number, double time, const std::string &picture)
    {
        sync(time);
        const auto *camera =
            shot.camera.IsEmpty()
                ? nullptr
                : static_cast<const Camera *>(index->GetSprim(HdPrimTypeTokens->camera, shot.camera));
        if (!camera && !shot.camera.IsEmpty())
            scene.fail(shot.camera.GetString(), "the render settings name it, but it is no camera");
        const Settings settings = delegate.settings(*index);
        scene.use_shutter(*index, camera ? camera->shutter(settings) : Shutter());
        if (options.studio)
            scene.lights.clear();
        scene.use(scene.selection, settings, camera ? look_through(*camera, settings) : View());
        scene.start_over();
        stage_rib_begin_frame(
            writer, number, picture.c_str(),
            std::any_of(scene.lights.begin(), scene.lights.end(), std::mem_fn(&Light::shines)));
        scene.commit();
        stage_rib_end_frame(writer);
    }
};

/* USD's imaging makes a list for every index up to the largest, and writes out of bounds for a negative one.
 */
bool check_prototype_indices(const UsdGeomPointInstancer &instancer, GError **error)
{
    constexpr int MOST_PROTOTYPES = 1 << 20;
    const UsdAttribute attribute = instancer.GetProtoIndicesAttr();
    std::vector<double> times;
    if (!attribute.GetTimeSamples(&times) || times.empty())
        times = {0};
    for (double time : times) {
        VtIntArray indices;
        attribute.Get(&indices, time);
        for (int index : std::as_const(indices))
            if (index < 0 || index >= MOST_PROTOTYPES)
                return pail_fail(error, "%s: its protoIndices has %d, which is no prototype",
                                 instancer.GetPath().GetText(), index);
    }
    return true;
}

bool check_instancers(const UsdStageRefPtr &stage, GError **error)
{
    for (const UsdPrim &prim : stage->Traverse(UsdTraverseInstanceProxies()))
        if (prim.IsA<UsdGeomPointInstancer>() && !check_prototype_indices(UsdGeomPointInstancer(prim), error))
            return false;
    return true;
}

bool has_byte_order_mark(const char *path)
{
    int first = std::ifstream(path).get();
    return first == 0xef || first == 0xfe || first == 0xff;
}

} // namespace

} // namespace pail

char *import_find_other_program(const char *)
{
    return nullptr;
}

bool import_write_file(FILE *rib, const char *path, const ImportOptions *options,
                       const ImportListener *listener, GError **error)
{
    using namespace pail;
    DiagnosticSink diagnostics(*listener);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return pail_fail(error, "there is no such file");
    UsdStageRefPtr stage = UsdStage::Open(std::filesystem::absolute(path).string());
    if (!stage)
        return pail_fail(error, "USD cannot open this stage%s",
                         has_byte_order_mark(path) ? ": save it as UTF-8 without a byte-order mark" : "");
    for (const SdfLayerHandle &layer : stage->GetUsedLayers())
        if (g_file_test(layer->GetRealPath().c_str(), G_FILE_TEST_IS_REGULAR))
            listener->file_read(listener->user, layer->GetRealPath().c_str());
    if (!check_instancers(stage, error))
        return false;
    if (options->shutter > 0)
        diagnostics.report(PAIL_SEVERITY_WARNING, "--shutter has no effect: a stage's camera has its own");

    Shot shot = choose_shot(stage);
    for (const std::string &warning : shot.warnings)
        diagnostics.report(PAIL_SEVERITY_WARNING, warning);
    if (options->studio)
        shot.camera = SdfPath();
    if (options->size[0] > 0)
        shot.size = GfVec2i(options->size);
    ImportOptions sized = *options;
    std::copy_n(shot.size.data(), shot.size[0] > 0 && shot.size[1] > 0 ? 2 : 0, sized.size);
    g_autoptr(StageRib) writer = stage_rib_new(rib, path, &sized, listener);
    return Converter(stage, shot, *options, writer, diagnostics).write(error);
}
