"""Writes RIB: requests as text, and numpy arrays in the binary encoding."""
import io
import re
import shutil
import struct
from contextlib import contextmanager
from typing import Any, BinaryIO, Callable, Iterator, Mapping, NamedTuple, Sequence

import numpy as np

Parameters = Mapping[str, Any]

FLOAT_ARRAY = 0o313  # with a length of four bytes
ROWS_AT_ONCE = 1 << 14


def quote(text: str) -> bytes:
    """`text` as one RIB string, whatever it holds."""
    raw = text.encode("utf-8", "surrogateescape")
    return b'"' + re.sub(rb'[\x00-\x1f"\\]', lambda found: b"\\%03o" % ord(found[0]), raw) + b'"'


class Rows(NamedTuple):
    """Stands for `values[indices]` in a binary request, and is never held whole."""

    values: np.ndarray
    indices: np.ndarray


def array_pieces(array: np.ndarray | Rows) -> Iterator[bytes]:
    values, indices = array if isinstance(array, Rows) else (array, None)
    count = len(values if indices is None else indices)
    yield struct.pack(">BI", FLOAT_ARRAY, count * values[:1].size)
    for start in range(0, count, ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        yield values[part if indices is None else indices[part]].astype(">f4").tobytes()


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
        return b"".join(array_pieces(value))
    return b"[" + b" ".join(encode(item, binary) for item in value) + b"]"


def matrix(blender_matrix: Any) -> np.ndarray:
    """Blender's points are columns, and RenderMan's are rows."""
    return np.array(blender_matrix, dtype=np.float32).T


def request_pieces(name: str, arguments: Sequence[Any], parameters: Parameters, binary: bool) -> Iterator[bytes]:
    """One line. A large array comes in several pieces, so that no copy of it is held."""
    words = list(arguments)
    for key, value in parameters.items():
        words += [key, [value] if isinstance(value, (str, int, float)) else value]
    yield name.encode()
    for word in words:
        yield b" "
        yield from array_pieces(word) if binary and isinstance(word, (np.ndarray, Rows)) else [encode(word, binary)]
    yield b"\n"


def request(name: str, *arguments: Any, parameters: Parameters | None = None, binary: bool = False) -> bytes:
    return b"".join(request_pieces(name, arguments, parameters or {}, binary))


class Writer:
    def __init__(self, file: BinaryIO, binary: bool = True) -> None:
        self.file = file
        self.binary = binary

    def request(self, name: str, *arguments: Any, parameters: Parameters | None = None) -> None:
        self.file.writelines(request_pieces(name, arguments, parameters or {}, self.binary))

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


def copy(requests: BinaryIO, to: BinaryIO) -> None:
    requests.seek(0)
    shutil.copyfileobj(requests, to)


def text(write: Callable[[Writer], None]) -> bytes:
    """What `write` requests, with no binary array, as edits must be."""
    file = io.BytesIO()
    write(Writer(file, binary=False))
    return file.getvalue()
