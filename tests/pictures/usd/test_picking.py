"""For testusdview, on all.usda."""
from collections import namedtuple

from pxr import Gf, Sdf

Hit = namedtuple("Hit", "point normal prim instance instancer top_instance")


def on_screen(view, x, y):
    """Where that point of the stage's plane is, from -1 to 1."""
    frustum = view.resolveCamera()[0].frustum
    point = (frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix()).Transform(Gf.Vec3d(x, y, 0))
    return Gf.Vec2d(point[0], point[1])


def pick(view, x, y):
    frustum = view.resolveCamera()[0].frustum
    return Hit(*view.pick(frustum.ComputeNarrowedFrustum(on_screen(view, x, y), Gf.Vec2d(0.002, 0.002))))


def shown(controller, x, y):
    controller._processEvents(waitForConvergence=True)
    shot = controller.GrabViewportShot()
    across, up = on_screen(controller._stageView, x, y)
    return shot.pixelColor(int((1 + across) / 2 * shot.width()), int((1 - up) / 2 * shot.height())).getRgb()[:3]


def testUsdviewInputFunction(controller):
    view = controller._stageView
    assert view.GetCurrentRendererId() == "HdPailRendererPlugin"
    assert view.GetRendererPlugins()[0] == "HdStormRendererPlugin", "Storm stays the default"
    assert shown(controller, 4.5, 2.5) == (255, 0, 0)
    ridge = pick(view, 1.25, 1.5)
    assert ridge.prim == "/Ridge" and abs(ridge.point[2] - 0.25 / 0.525) < 0.05, ridge
    assert pick(view, 2.5, 0.5).prim == "/Subsets"
    assert pick(view, 4.5, 2.5).prim == "/Copy/Tile"
    assert pick(view, 3.5, 2.5)[2:] == ("/Pairs/Pair/Tile", 2, "/Pairs", 1), pick(view, 3.5, 2.5)
    assert pick(view, 1.5, 2.5)[2:] == ("/Pairs/Pair/Tile", 1, "/Pairs", 0)
    assert pick(view, 2.5, 1.5).prim == Sdf.Path.emptyPath

    view.SetRendererAov("normal")
    left, right = shown(controller, 1.3, 1.5), shown(controller, 1.75, 1.5)
    assert left[0] < left[1] == right[1] < right[0] and left[2] > left[1], (left, right)
