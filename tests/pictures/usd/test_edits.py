"""Edits all.usda under one delegate. Each picture must differ from the last, and equal that of a new delegate."""
from pathlib import Path

from pxr import Sdf, Usd, UsdAppUtils, UsdGeom, UsdLux

stage = Usd.Stage.Open("all.usda")
camera = UsdGeom.Camera(stage.GetPrimAtPath("/Camera"))


def new_recorder():
    recorder = UsdAppUtils.FrameRecorder("HdPailRendererPlugin", False)
    recorder.SetActiveRenderSettingsPrimPath("/Settings")
    recorder.SetCameraLightEnabled(False)
    recorder.SetDomeLightVisibility(True)
    recorder.SetImageWidth(36)
    return recorder


def record(recorder, time):
    assert recorder.Record(stage, camera, time, "edited.png")
    return Path("edited.png").read_bytes()


def change(path, value):
    return lambda: stage.GetAttributeAtPath(path).Set(value)


def link(path, targets):
    return lambda: stage.GetRelationshipAtPath(path).SetTargets(targets)


EDITS = {
    "transform": change("/Cube.xformOp:translate", (5.5, 2.5, 0)),
    "visibility": change("/Mapped.visibility", "invisible"),
    "purpose": change("/Round.purpose", "guide"),
    "points": change("/Dots.points", [(3.5, 1.5, 0), (5.5, 1.5, 0)]),
    "primvar": change("/Subsets.primvars:paint", [(1, 1, 1), (1, 0, 1), (1, 1, 0)]),
    "subset": change("/Subsets/First.indices", [1, 2]),
    "radius": change("/Raised.radius", 0.05),
    "material": change("/Looks/Red/Surface.inputs:diffuseColor", (0, 0.5, 1)),
    "reader": change("/Looks/Painted/Paint.inputs:varname", "other"),
    "binding": link("/Ridge.material:binding", ["/Looks/Red"]),
    "subset's binding": link("/Subsets/First.material:binding", ["/Looks/Mapped"]),
    "instances": change("/Pairs/Pair.positions", [(0, 0, 0), (0.5, 0.5, 0.1)]),
    "fewer instances": change("/Pairs.invisibleIds", [1]),
    "light": change("/Sun.inputs:intensity", 2),
    "link": link("/Sun.collection:lightLink:excludes", [Sdf.Path("/Cube")]),
    # Noise follows the order of the lights, which a new delegate takes from their names.
    "new light": lambda: UsdLux.DomeLight.Define(stage, "/Zenith").CreateIntensityAttr(0.25),
    "no light": lambda: stage.RemovePrim("/Sun"),
    "no prim": lambda: stage.RemovePrim("/Subsets"),
    "camera": change("/Camera.horizontalApertureOffset", 3),
    "shutter": change("/Camera.shutter:close", 0),
    "setting": change("/Settings.pail:samples", 1),
}

kept = new_recorder()
last = record(kept, 0)
for name, edit in EDITS.items():
    edit()
    picture = record(kept, 0)
    assert picture != last, f"{name}: nothing changed"
    assert picture == record(new_recorder(), 0), f"{name}: a new delegate differs"
    last = picture
assert last != record(kept, 1) == record(new_recorder(), 1), "time"
