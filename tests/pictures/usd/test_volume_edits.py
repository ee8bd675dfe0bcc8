"""A field that changes under one delegate gives the picture of a new delegate, though its volume stays as it is."""
from pathlib import Path

from pxr import Usd, UsdAppUtils, UsdGeom

stage = Usd.Stage.Open("stage.usda")


def record(recorder, time):
    recorder.SetDomeLightVisibility(True)
    recorder.SetImageWidth(16)
    assert recorder.Record(stage, UsdGeom.Camera(stage.GetPrimAtPath("/Camera")), time, "edited.png")
    return Path("edited.png").read_bytes()


kept, new = (UsdAppUtils.FrameRecorder("HdPailRendererPlugin", False) for _ in range(2))
assert record(kept, 0) != record(kept, 1) == record(new, 1)
