#include "scene.hpp"

#include "camera.hpp"
#include "geometry.hpp"
#include "light.hpp"
#include "material.hpp"

namespace pail
{

namespace
{

/* Hydra's own paths for prototypes differ from run to run, and a picture must not. */
template <typename Prim> std::vector<Prim *> by_name(const std::set<Prim *> &prims)
{
    std::vector<Prim *> sorted(prims.begin(), prims.end());
    std::sort(sorted.begin(), sorted.end(),
              [](const Prim *a, const Prim *b) { return a->name() < b->name(); });
    return sorted;
}

} // namespace

void Scene::use_shutter(HdRenderIndex &index, Shutter wanted)
{
    if (std::exchange(shutter, wanted) == wanted)
        return;
    for (Geometry *prim : geometry) {
        HdDirtyBits bits = HdChangeTracker::DirtyPoints | HdChangeTracker::DirtyTransform;
        if (!prim->name().empty())
            prim->Sync(index.GetSceneDelegateForRprim(prim->GetId()), this, &bits, TfToken());
    }
}

void Scene::use(const Selection &wanted_selection, const Settings &wanted_settings, const View &wanted_view)
{
    selection_is_stale |= !(wanted_selection == selection);
    view_is_stale |= wanted_view.tied() != view.tied();
    if (wanted_settings.tied() != settings.tied() || wanted_view.gain != view.gain)
        options_are_stale = true;
    if (selection_is_stale || view_is_stale || options_are_stale)
        changed = true;
    selection = wanted_selection;
    settings = wanted_settings;
    view = wanted_view;
}

void Scene::commit_options()
{
    auto def = definition<PailOptionsDef>();
    def.gain = view.gain;
    def.path_samples = settings.samples;
    def.has_bounces = true;
    def.bounces = settings.bounces;
    def.denoise = settings.denoise;
    def.outputs = settings.outputs;
    put(options, &def, "the render settings");
    trim(options);
}

/* In the order that RIB needs. */
void Scene::commit()
{
    changed = false;
    if (std::exchange(view_is_stale, false)) {
        put_camera(*this, camera);
        trim(camera);
    }
    if (options_are_stale)
        commit_options();
    /* The names of lights that are gone may be needed again. */
    for (PailHandle handle : std::exchange(dropped, {}))
        target.remove(handle);
    for (Light *light : by_name(lights))
        light->commit(*this, options_are_stale);
    for (Geometry *prim : by_name(geometry))
        prim->commit(*this, selection_is_stale || links_changed);
    for (PailHandle handle : std::exchange(dropped, {}))
        target.remove(handle);
    options_are_stale = selection_is_stale = links_changed = fields_changed = false;
}

void Scene::start_over()
{
    for (Light *light : lights)
        light->release(*this);
    for (Geometry *prim : geometry)
        prim->release(*this);
    trim(camera);
    dropped.clear();
    options_are_stale = view_is_stale = true;
}

/* ---- Records */

PailHandle Scene::put(Records &records, const void *definition, const std::string &prim)
{
    bool adds = records.written == records.handles.size();
    g_autoptr(GError) error = nullptr;
    PailHandle handle =
        target.put(records.kind, adds ? 0 : records.handles[records.written], definition, &error);
    if (!handle) {
        fail(prim, error->message);
        return 0;
    }
    if (adds)
        records.handles.push_back(handle);
    records.written++;
    return handle;
}

void Scene::trim(Records &records)
{
    if (records.kind != PAIL_RECORD_OPTIONS)
        dropped.insert(dropped.end(), records.handles.begin() + records.written, records.handles.end());
    records.handles.resize(std::exchange(records.written, 0));
}

std::shared_ptr<const Look> Scene::look_of(const Bindings &bindings)
{
    TfTokenVector purposes(settings.binding_purposes.cbegin(), settings.binding_purposes.cend());
    purposes.insert(purposes.end(),
                    {HdTokens->full, HdMaterialBindingsSchemaTokens->allPurpose, HdTokens->preview});
    Material *wanted = nullptr;
    std::shared_ptr<const Look> look;
    for (const TfToken &purpose : purposes) {
        Material *material = TfMapLookupByValue(materials, TfMapLookupByValue(bindings, purpose, SdfPath()),
                                                static_cast<Material *>(nullptr));
        wanted = wanted ? wanted : material;
        if (material && !look)
            look = material->look(*this);
    }
    if (!wanted && !bindings.empty())
        warn(bindings.begin()->second.GetString(), "there is no such material; the display colour stands in");
    if (wanted)
        wanted->warn_of_stand_in(*this, look ? "the preview surface" : "the display colour");
    if (!look && !display_look)
        display_look = make_display_look(*this);
    return look ? look : display_look;
}

/* ---- Messages */

void Scene::report(PailSeverity severity, const std::string &message)
{
    if (told.insert(message).second)
        target.report(severity, message);
}

void Scene::warn(const std::string &prim, const std::string &message)
{
    report(PAIL_SEVERITY_WARNING, prim + ": " + message);
}

void Scene::fail(const std::string &prim, const std::string &message)
{
    report(PAIL_SEVERITY_ERROR, prim + ": " + message);
}

/* ---- Files */

/* Named by its contents, since the stage's own names may lead anywhere. */
std::string Scene::store(std::string_view bytes, const std::string &stem, const std::string &extension,
                         const std::string &prim)
{
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes.data(), bytes.size());
    std::string path =
        TfStringPrintf("%s/%s_%.16s.%s", folder.c_str(), stem.c_str(), hash, extension.c_str());
    g_autoptr(GError) error = nullptr;
    g_mkdir_with_parents(folder.c_str(), 0777);
    if (g_file_test(path.c_str(), G_FILE_TEST_IS_REGULAR) ||
        g_file_set_contents(path.c_str(), bytes.data(), gssize(bytes.size()), &error))
        return path;
    fail(prim, error->message);
    return "";
}

/* Pail reads only files, so what a package or a resolver holds is copied out. */
std::string Scene::locate(const SdfAssetPath &asset, const std::string &prim)
{
    const std::string &path = asset.GetResolvedPath();
    if (g_file_test(path.c_str(), G_FILE_TEST_IS_REGULAR))
        return path;
    if (extracted.count(path))
        return extracted[path];
    std::shared_ptr<ArAsset> opened =
        path.empty() ? nullptr : ArGetResolver().OpenAsset(ArResolvedPath(path));
    std::shared_ptr<const char> bytes = opened ? opened->GetBuffer() : nullptr;
    if (!bytes) {
        fail(prim, "cannot find the asset \"" + asset.GetAssetPath() + "\"");
        return "";
    }
    std::string name = TfGetBaseName(ArSplitPackageRelativePathInner(path).second);
    std::string stem = TfMakeValidIdentifier(TfStringGetBeforeSuffix(name).substr(0, 64));
    std::string extension =
        TfMakeValidIdentifier(ArGetResolver().GetExtension(name.empty() ? path : name).substr(0, 8));
    return extracted[path] = store({bytes.get(), opened->GetSize()}, stem, extension, prim);
}

} // namespace pail
