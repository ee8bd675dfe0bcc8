#include "camera.hpp"

namespace pail
{

void Camera::Sync(HdSceneDelegate *delegate, HdRenderParam *param, HdDirtyBits *bits)
{
    HdCamera::Sync(delegate, param, bits);
    motion = sample_transform(delegate, GetId(), shutter(Settings()));
}

Shutter Camera::shutter(const Settings &settings) const
{
    bool blurs = settings.motion_blur && GetShutterClose() > GetShutterOpen();
    return blurs ? Shutter{float(GetShutterOpen()), float(GetShutterClose())} : Shutter();
}

View Camera::view(Scene &scene, const Settings &settings, const GfMatrix4d &projection, GfVec2i size) const
{
    const GfRange1f &clipping = GetClippingRange();
    const bool has_depth = clipping.GetMax() > std::max(clipping.GetMin(), 0.0f);
    const bool has_window = (GetProjection() == Orthographic || GetFocalLength() > 0) &&
                            std::isnormal(projection[0][0]) && std::isnormal(projection[1][1]);
    if (!has_depth || !has_window || !std::isnormal(GetTransform().GetDeterminant3())) {
        scene.fail(GetId().GetString(), !has_depth    ? "its clipping range is empty"
                                        : !has_window ? "its focal length or aperture is 0"
                                                      : "its transform has no inverse");
        return {};
    }
    View view;
    view.camera_to_world = settings.motion_blur ? motion : Keys<GfMatrix4d>{GetTransform()};
    view.projection = projection;
    view.size = size;
    view.clipping = clipping;
    view.gain = GetLinearExposureScale();
    if (settings.depth_of_field && GetProjection() == Perspective && GetFStop() > 0 && GetFocusDistance() > 0)
        view.lens = GfVec3f(GetFStop(), GetFocalLength(), GetFocusDistance());
    if (!GetClipPlanes().empty())
        scene.warn(GetId().GetString(), "its clipping planes are left out");
    return view;
}

double scale_of(const View &view)
{
    return view.camera_to_world[0].GetRow3(2).GetLength();
}

void put_camera(Scene &scene, Records &records)
{
    const View &view = scene.view;
    if (view.size[0] <= 0)
        return;
    const GfMatrix4d &projection = view.projection;
    const double scale = scale_of(view);
    const bool orthographic = projection[2][3] == 0;
    Keys<GfMatrix4d> world_to_camera = view.camera_to_world * scene.root;
    for (GfMatrix4d &key : world_to_camera)
        key = rigid(key).GetInverse() * GfMatrix4d().SetScale(GfVec3d(1, 1, -1));
    std::vector<float> matrices = to_floats(world_to_camera);

    /* The window at distance 1. A field of view then takes over its size, for whoever edits the lens. */
    double half_side = 1 / std::max(std::abs(projection[0][0]), std::abs(projection[1][1]));
    float window[4];
    for (int side = 0; side < 4; side++) {
        int axis = side / 2, edge = side % 2 ? 1 : -1;
        window[side] =
            float(orthographic ? (edge - projection[3][axis]) / projection[axis][axis] * scale
                               : (edge + projection[2][axis]) / projection[axis][axis] / half_side);
    }

    auto def = definition<PailCameraDef>();
    def.world_to_camera = matrices.data();
    def.key_count = int(world_to_camera.size());
    def.width = view.size[0];
    def.height = view.size[1];
    def.orthographic = orthographic;
    def.field_of_view = orthographic ? 0 : float(GfRadiansToDegrees(2 * std::atan(half_side)));
    def.screen_window = window;
    def.near_clip = float(std::max(view.clipping.GetMin() * scale, 1e-6));
    def.far_clip = float(std::min(view.clipping.GetMax() * scale, 1e30));
    def.f_stop = view.lens[0];
    def.focal_length = float(view.lens[1] * scale);
    def.focal_distance = float(view.lens[2] * scale);
    def.shutter_close = 1;
    scene.put(records, &def, "the camera");
}

} // namespace pail
