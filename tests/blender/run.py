"""Runs inside Blender: installs the zip as a user of that version would, and runs the tests beside this file.

    blender --background --factory-startup --python run.py -- ZIP PAIL [unittest's options]
"""
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import bpy


def install_as_addon(archive: str, folder: str) -> None:
    os.environ["BLENDER_USER_SCRIPTS"] = folder
    bpy.ops.preferences.addon_install(filepath=archive)
    sys.path.append(f"{folder}/addons")
    bpy.ops.preferences.addon_enable(module="pail_render")


def install_as_extension(archive: str, folder: str) -> None:
    """Unpacked here, since Blender's installer starts a Python that a relocated Blender may not find. The tests then
    know it by its name as an add-on."""
    shutil.unpack_archive(archive, folder)
    bpy.context.preferences.extensions.repos.new(name="Tests", module="tests", custom_directory=folder)
    prefix = "bl_ext.tests."
    bpy.ops.preferences.addon_enable(module=prefix + "pail_render")
    sys.modules |= {name.removeprefix(prefix): module for name, module in sys.modules.items()
                    if name.startswith(prefix)}


def main() -> None:
    archive, pail, *options = sys.argv[sys.argv.index("--") + 1:]
    sys.dont_write_bytecode = True
    os.environ["PATH"] = f"{Path(pail).resolve().parent}{os.pathsep}{os.environ['PATH']}"
    bpy.context.preferences.use_preferences_save = False
    with tempfile.TemporaryDirectory() as folder:
        install = install_as_extension if bpy.app.version >= (4, 2, 0) else install_as_addon
        install(str(Path(archive).resolve()), folder)
        result = unittest.main(None, argv=["run.py", "discover", "-v", "-s", str(Path(__file__).parent), *options],
                               exit=False).result
    if not result.wasSuccessful() or not result.testsRun:
        raise SystemExit(1)


main()
