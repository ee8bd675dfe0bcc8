"""The renderer's process, which is `pail --serve`: its requests, its events, and the picture that it shares."""
import mmap
import os
import select
import signal
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator, Sequence
from urllib.parse import unquote

import numpy as np

from .settings import PailError, find_program

POLL_SECONDS = 0.05


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Bucket:
    """Its coordinates count from the top left corner of the crop."""

    x: int
    y: int
    width: int
    height: int
    is_rough: bool = False
    progress: float = 1  # of the picture, at the end of this bucket's round


class Renderer:
    def __init__(self, scene: Path, service: str, warn: Callable[[str], None], options: Sequence[str] = ()) -> None:
        """A "still" starts at once. The other services wait for ask()."""
        program = find_program("pail")
        self.folder = scene.parent
        self.warn = warn
        self.errors: list[str] = []
        self.picture = np.zeros((0, 0, 4), np.float32)  # rows from the top, which Pail goes on writing
        self.channels: list[str] = []
        self.headers: dict[str, str] = {}
        self.unpainted = 1  # pixels that have had no bucket since the picture got its size
        self.asked, self.begun, self.ended = 0, -1, -1  # numbers of requests
        self.is_whole = False  # the picture of the one that ended last
        self.unread = b""
        self.log_length = 0
        self.pixels, self.log = (open(os.memfd_create(name), "r+b", buffering=0) for name in ("picture", "log"))
        # Blender 4 does not ignore SIGPIPE, so writing to the pipe of a renderer that has ended would kill it.
        self.requests, far_end = socket.socketpair()
        with far_end:
            self.process = subprocess.Popen(
                [program, str(scene), "--serve", service, "--output", f"/dev/fd/{self.pixels.fileno()}", *options],
                pass_fds=[self.pixels.fileno()], stdin=far_end.fileno(), stdout=subprocess.PIPE, stderr=self.log)

    def close(self) -> None:
        if self.is_busy:
            self.process.kill()  # it writes no file, so there is nothing for it to tidy
        self.requests.close()
        with self.process:
            pass  # which closes its pipe, and waits for it
        self.pixels.close()
        self.log.close()

    @property
    def is_busy(self) -> bool:
        return self.ended < self.asked

    def ask(self, edits: bytes, draft: bool = False) -> None:
        """Requests the picture with `edits` in place of all earlier ones. That cancels a final picture under way."""
        self.asked += 1
        try:
            request = b"%b %d\n%b" % (b"draft" if draft else b"final", len(edits), edits)
            self.requests.sendall(request, socket.MSG_NOSIGNAL)
        except ConnectionError:
            raise self.failure() from None

    def poll(self, seconds: float = 0) -> list[Bucket]:
        """The buckets that have come since the last call. Raises PailError if the picture asked for cannot come."""
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], seconds)[0]:
            return []
        text = os.read(self.process.stdout.fileno(), 1 << 20)
        if not text:
            raise self.failure()
        *lines, self.unread = (self.unread + text).split(b"\n")
        buckets = [bucket for line in lines if (bucket := self.read_event(*line.decode().split(" ")))]
        if not self.is_busy and not self.is_whole:
            raise PailError(self.errors[0] if self.errors else "Pail made no picture")
        return buckets

    def buckets(self, check: Callable[[], None] = lambda: None) -> Iterator[Bucket]:
        """Until the picture is whole, and then raises Pail's first error. `check` is called meanwhile."""
        while self.is_busy:
            check()
            for bucket in self.poll(POLL_SECONDS):
                check()
                yield bucket
        if self.errors:
            raise PailError(self.errors[0])

    def read_event(self, kind: str, *words: str) -> Bucket | None:
        if kind in ("rough", "final"):
            x, y, width, height = map(int, words[:4])
            self.unpainted = max(self.unpainted - width * height, 0)
            return Bucket(x, y, width, height, kind == "rough", float(words[4]))
        if kind == "begin":
            self.begun = int(words[0])
        elif kind == "frame":
            self.begin_frame(int(words[0]), int(words[1]), [unquote(name) for name in words[2:]])
        elif kind == "header":
            self.headers[unquote(words[0])] = unquote(words[1])
        elif kind == "end":
            self.ended, self.is_whole = int(words[0]), words[1] == "whole"
            self.read_log()
        return None

    def begin_frame(self, width: int, height: int, channels: list[str]) -> None:
        shape = (height, width, len(channels))
        if shape != self.picture.shape:
            shared = mmap.mmap(self.pixels.fileno(), 0, prot=mmap.PROT_READ)
            self.picture = np.ndarray(shape, np.float32, shared)
            self.unpainted = 1
        if self.unpainted:
            self.unpainted = width * height
        self.channels, self.headers = channels, {}

    def read_log(self) -> None:
        descriptor = self.log.fileno()
        text = os.pread(descriptor, os.fstat(descriptor).st_size - self.log_length, self.log_length)
        self.log_length += len(text)
        for line in text.decode(errors="replace").replace(f"{self.folder}/", "").splitlines():
            self.warn(line)
            if "error: " in line:
                self.errors.append(line)

    def failure(self) -> PailError:
        status, known = self.process.wait(), len(self.errors)
        self.read_log()
        cause = f"was ended by a signal ({signal.strsignal(-status)})" if status < 0 else f"ended with status {status}"
        return PailError(self.errors[known] if len(self.errors) > known else f"Pail {cause}")
