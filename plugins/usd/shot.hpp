/* What a stage's render settings ask of `pail stage.usd`. In a Hydra host, these choices are the host's. */
#pragma once

#include "values.hpp"

namespace pail
{

struct Shot {
    SdfPath settings, camera;  /* either may be empty */
    GfVec2i size = GfVec2i(0); /* 0 for the camera's shape */
    float pixel_aspect = 1;
    CameraUtilConformWindowPolicy conforming = CameraUtilFit;
    TfTokenVector render_tags = {HdRenderTagTokens->geometry, HdRenderTagTokens->render};
    HdRenderSettingsMap delegate_settings;
    std::vector<std::string> warnings;
};

/* The first product's values come before those of the settings. */
Shot choose_shot(const UsdStageRefPtr &stage);

} // namespace pail
