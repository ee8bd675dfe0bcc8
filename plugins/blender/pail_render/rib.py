"""Writes RIB: requests as text, and numpy arrays in the binary encoding."""
import io
import re
import struct
from contextlib import contextmanager
from typing import Any, BinaryIO, Callable, Iterator, Mapping, Sequence

import numpy as np

Parameters = Mapping[str, Any]

FLOAT_ARRAY = 0o313  # with a length of four bytes


def quote(text: str) -> bytes:
    """`text` as one RIB string, whatever it holds."""
    raw = text.encode("utf-8", "surrogateescape")
    return b'"' + re.sub(rb'[\x00-\x1f"\\]', lambda found: b"\\%03o" % ord(found[0]), raw) + b'"'


def encode(value: Any, binary: bool) -> bytes:
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, int):
        return b"%d" % value
    if isinstance(value, float):
        return b"%.9g" % value
    if isinstance(value, np.ndarray) and not binary:
        return encode(value.ravel().tolist(), binary)
    if isinstance(value, np.ndarray):
        return struct.pack(">BI", FLOAT_ARRAY, value.size) + value.astype(">f4").tobytes()
    return b"[" + b" ".join(encode(item, binary) for item in value) + b"]"


def matrix(blender_matrix: Any) -> np.ndarray:
    """Blender's points are columns, and RenderMan's are rows."""
    return np.array(blender_matrix, dtype=np.float32).T


def request(name: str, *arguments: Any, parameters: Parameters | None = None, binary: bool = False) -> bytes:
    """One line."""
    words = [name.encode(), *(encode(argument, binary) for argument in arguments)]
    for key, value in (parameters or {}).items():
        words += [quote(key), encode([value] if isinstance(value, (str, int, float)) else value, binary)]
    return b" ".join(words) + b"\n"


class Writer:
    def __init__(self, file: BinaryIO, binary: bool = True) -> None:
        self.file = file
        self.binary = binary

    def request(self, name: str, *arguments: Any, parameters: Parameters | None = None) -> None:
        self.file.write(request(name, *arguments, parameters=parameters, binary=self.binary))

    @contextmanager
    def block(self, kind: str, *arguments: Any) -> Iterator[None]:
        self.request(kind + "Begin", *arguments)
        yield
        self.request(kind + "End")

    @contextmanager
    def motion(self, pose_count: int) -> Iterator[None]:
        """Spreads the requests within over the shutter, which is open from 0 to 1. One pose needs no block."""
        if pose_count == 1:
            yield
        else:
            with self.block("Motion", np.linspace(0, 1, pose_count)):
                yield

    def transform(self, poses: Sequence[np.ndarray]) -> None:
        with self.motion(len(poses)):
            self.file.writelines(b"ConcatTransform %b\n" % encode(pose, self.binary) for pose in poses)


def text(write: Callable[[Writer], None]) -> bytes:
    """What `write` requests, with no binary array, as edits must be."""
    file = io.BytesIO()
    write(Writer(file, binary=False))
    return file.getvalue()
