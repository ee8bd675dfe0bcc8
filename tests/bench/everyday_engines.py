"""Renders a .blend file with Pail or Cycles, each time in a Blender of its own."""
import ctypes
import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

import numpy as np

import renderers
from everyday_figures import Render

DENOISER = renderers.ROOT / "optional/denoise/lib/libOpenImageDenoise.so"
OIDN_DEVICE_TYPE_CPU, OIDN_FORMAT_FLOAT3 = 1, 3


@dataclass(frozen=True)
class Request:
    engine: str
    width: int
    height: int
    samples: int
    seed: int
    unbiased: bool = False
    denoise: bool = False


def denoise(saved: dict[str, np.ndarray]) -> Render:
    """With the settings of Pail's plugin. Its time is added to the render's."""
    height, width, _ = saved["pixels"].shape
    images = {name: np.ascontiguousarray(saved[key], np.float32)
              for name, key in (("color", "pixels"), ("albedo", "albedo"), ("normal", "normal"))}
    images["output"] = np.empty_like(images["color"])
    start = time.process_time()
    oidn = ctypes.CDLL(str(DENOISER))
    oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = ctypes.c_void_p
    device = ctypes.c_void_p(oidn.oidnNewDevice(OIDN_DEVICE_TYPE_CPU))
    oidn.oidnCommitDevice(device)
    network = ctypes.c_void_p(oidn.oidnNewFilter(device, b"RT"))
    for name, image in images.items():
        oidn.oidnSetSharedFilterImage(network, name.encode(), ctypes.c_void_p(image.ctypes.data), OIDN_FORMAT_FLOAT3,
                                      *map(ctypes.c_size_t, (width, height, 0, 0, 0)))
    oidn.oidnSetFilterBool(network, b"hdr", True)
    oidn.oidnSetFilterFloat(network, b"inputScale", ctypes.c_float(1))
    oidn.oidnCommitFilter(network)
    oidn.oidnExecuteFilter(network)
    oidn.oidnReleaseFilter(network)
    if status := oidn.oidnGetDeviceError(device, None):
        sys.exit(f"bench: Open Image Denoise failed with error {status}")
    oidn.oidnReleaseDevice(device)
    return Render(images["output"], float(saved["seconds"]) + time.process_time() - start, float(saved["megabytes"]))


@dataclass
class Engines:
    blender: str
    build: Path
    kept: Path  # Cycles's results
    timeout: float

    def __post_init__(self) -> None:
        self.version = renderers.output_of(self.blender, "--version").partition("\n")[0]
        if not self.version:
            sys.exit(f"bench: {self.blender} does not run")

    def can_denoise(self) -> bool:
        return DENOISER.exists() and (self.build / "plugins/oidn/pail-denoiser-oidn.so").exists()

    def run_blender(self, scene: Path, request: Request, folder: Path) -> dict[str, np.ndarray]:
        """The add-on finds a `pail` that notes its own peak of memory."""
        command = ["time", "--format=%M", f"--output={folder / 'peak'}", str(self.build / "core/tools/pail")]
        (folder / "pail").write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (folder / "pail").chmod(0o755)
        result = folder / "result.npz"
        done = subprocess.run(
            [self.blender, "-b", "--factory-startup", scene, "-P", Path(__file__).with_name("everyday_blender.py"),
             "--", json.dumps(asdict(request)), renderers.ROOT / "plugins/blender", result],
            env=os.environ | {"PATH": f"{folder}:{os.environ['PATH']}", "PYTHONDONTWRITEBYTECODE": "1"},
            capture_output=True, text=True, errors="replace", timeout=self.timeout)
        if not result.exists():
            sys.exit(f"bench: {scene.name}: no picture from {request.engine}:\n{done.stderr[-1000:]}")
        return dict(np.load(result))

    def render_anew(self, scene: Path, request: Request) -> Render:
        with tempfile.TemporaryDirectory(prefix="pail-everyday-") as work:
            saved = self.run_blender(scene, request, Path(work))
            if request.engine == "PAIL":
                saved["megabytes"] += int((Path(work) / "peak").read_text()) / 1024
            elif request.denoise:
                return denoise(saved)
            return Render(saved["pixels"], float(saved["seconds"]), float(saved["megabytes"]))

    def kept_path(self, scene: Path, request: Request) -> Path:
        digest = hashlib.sha256(scene.read_bytes() + self.version.encode()).hexdigest()[:12]
        return self.kept / "-".join([scene.stem, digest, *map(str, astuple(request)), "render.npz"])

    def render(self, scene: Path, request: Request) -> Render:
        path = self.kept_path(scene, request)
        if path.exists():
            saved = np.load(path)
            return Render(saved["pixels"], float(saved["seconds"]), float(saved["megabytes"]))
        render = self.render_anew(scene, request)
        print(f"{scene.stem}, {request}: {render.seconds:.2f} s", file=sys.stderr)
        if request.engine == "CYCLES":
            partial = path.with_suffix(".partial.npz")
            np.savez(partial, **asdict(render))
            partial.rename(path)
        return render
