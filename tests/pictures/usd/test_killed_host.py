"""The delegate's temporary folder goes away when its host is killed."""
import os
import subprocess
import sys
import time
from pathlib import Path

HOST = """
from pxr import UsdAppUtils
recorder = UsdAppUtils.FrameRecorder("HdPailRendererPlugin", False)
print("ready", flush=True)
input()
"""

folder = Path("temporary").absolute()
folder.mkdir()
with subprocess.Popen([sys.executable, "-c", HOST], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                      env={**os.environ, "TMPDIR": str(folder)}) as host:
    assert host.stdout and host.stdout.readline() == b"ready\n"
    assert list(folder.glob("pail-*")), "the delegate has no folder"
    host.kill()
deadline = time.monotonic() + 60
while list(folder.glob("pail-*")):
    assert time.monotonic() < deadline, "the folder is left behind"
    time.sleep(0.05)
