"""Time pail-import on a smooth, mapped mesh of a million triangles, as binary glTF, embedded glTF and OBJ.

Fails if a glTF file takes 2 seconds or more.
"""
import base64
import json
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

SIDE = 709  # vertices along each edge of the sheet
RUNS = 3
LIMIT_SECONDS = 2


def make_sheet() -> list[np.ndarray]:
    """Positions, normals, texture coordinates and triangles."""
    u, v = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 1, SIDE), np.linspace(0, 1, SIDE)))
    slopes = np.stack([-np.cos(20 * u) * np.sin(20 * v), -np.sin(20 * u) * np.cos(20 * v), np.ones_like(u)], 1)
    first = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
    return [np.stack([u, v, np.sin(20 * u) * np.sin(20 * v) / 20], 1).astype("<f4"),
            (slopes / np.linalg.norm(slopes, axis=1, keepdims=True)).astype("<f4"),
            np.stack([u, v], 1).astype("<f4"),
            (first + [0, 1, SIDE, SIDE, 1, SIDE + 1]).astype("<u4").reshape(-1, 1)]


def describe(arrays: list[np.ndarray], **buffer: str) -> bytes:
    ends = np.cumsum([array.nbytes for array in arrays]).tolist()
    document: dict[str, Any] = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": ends[-1], **buffer}],
        "bufferViews": [{"buffer": 0, "byteOffset": end - array.nbytes, "byteLength": array.nbytes}
                        for array, end in zip(arrays, ends)],
        "accessors": [{"bufferView": view, "count": len(array), "type": ("SCALAR", "VEC2", "VEC3")[array.shape[1] - 1],
                       "componentType": 5126 if array.dtype.kind == "f" else 5125}
                      for view, array in enumerate(arrays)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3}]}],
        "nodes": [{"mesh": 0}],
    }
    text = json.dumps(document).encode()
    return text + b" " * (-len(text) % 4)


def write_models(folder: Path) -> None:
    arrays = make_sheet()
    data = b"".join(array.tobytes() for array in arrays)
    chunks = b"".join(struct.pack("<I4s", len(part), kind) + part
                      for kind, part in ((b"JSON", describe(arrays)), (b"BIN", data)))
    (folder / "binary.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    uri = "data:application/gltf-buffer;base64," + base64.b64encode(data).decode()
    (folder / "embedded.gltf").write_bytes(describe(arrays, uri=uri))
    with open(folder / "text.obj", "w") as file:
        for keyword, array in zip(("v", "vn", "vt"), arrays):
            np.savetxt(file, array, keyword + " %.6f" * array.shape[1])
        np.savetxt(file, np.repeat(arrays[3].reshape(-1, 3) + 1, 3, axis=1), "f" + " %d/%d/%d" * 3)


def measure(importer: str, model: Path) -> float:
    model.with_suffix(".rib").unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run([importer, model.name], cwd=model.parent, check=True)
    return time.perf_counter() - start


def main(importer: str) -> int:
    with tempfile.TemporaryDirectory(prefix="pail-bench-") as folder:
        write_models(Path(folder))
        seconds = {model.name: min(measure(importer, model) for _ in range(RUNS))
                   for model in sorted(Path(folder).iterdir())}
    for name, least in seconds.items():
        print(f"{name:15} {least:.2f} s")
    return any(least >= LIMIT_SECONDS for name, least in seconds.items() if ".gl" in name)


if __name__ == "__main__":
    sys.exit(main(str(Path(sys.argv[1]).resolve())))
