"""For testusdview, on all.usda."""
from collections import namedtuple

from pxr import Gf, Sdf

Hit = namedtuple("Hit", "point normal prim instance instancer top_instance")


def pick(view, x, y):
    """What usdview finds under that point of the stage's plane."""
    frustum = view.resolveCamera()[0].frustum
    on_screen = (frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix()).Transform(Gf.Vec3d(x, y, 0))
    hit = view.pick(frustum.ComputeNarrowedFrustum(Gf.Vec2d(on_screen[0], on_screen[1]), Gf.Vec2d(0.002, 0.002)))
    return Hit(*hit)


def testUsdviewInputFunction(controller):
    view = controller._stageView
    assert view.GetCurrentRendererId() == "HdPailRendererPlugin"
    assert view.GetRendererPlugins()[0] == "HdStormRendererPlugin", "Storm stays the default"
    controller._takeShot("usdview.png", waitForConvergence=True)
    ridge = pick(view, 1.25, 1.5)
    assert ridge.prim == "/Ridge" and abs(ridge.point[2] - 0.25 / 0.525) < 0.05, ridge
    assert pick(view, 2.5, 0.5).prim == "/Subsets"
    assert pick(view, 4.5, 2.5).prim == "/Copy/Tile"
    assert pick(view, 3.5, 2.5)[2:] == ("/Pairs/Pair/Tile", 2, "/Pairs", 1), pick(view, 3.5, 2.5)
    assert pick(view, 1.5, 2.5)[2:] == ("/Pairs/Pair/Tile", 1, "/Pairs", 0)
    assert pick(view, 2.5, 1.5).prim == Sdf.Path.emptyPath
