"""Where everything is while the shutter is open, or in the frames before and after."""
import math
from collections import defaultdict
from typing import Any, Callable, Hashable

import numpy as np

from . import arrays, camera, rib

TIME_COUNT = 3  # as in Cycles: the shutter's opening, middle and closing
NEIGHBOURS = {"previous": 0, "next": -1}  # the frames of the Vector pass, and their places among the times
OPENING = {"START": 0.0, "CENTER": -0.5, "END": -1.0}


def identify(instance: Any) -> tuple[str, ...]:
    """Tells an object, or one instance of it, from all others and at all times."""
    if not instance.is_instance:
        return (instance.object.name_full,)
    path = [str(step) for step in instance.persistent_id if step != 2 ** 31 - 1]
    return (instance.parent.name_full, *path, instance.object.name_full)


def may_deform(instance: Any) -> bool:
    source = instance.object.original
    return instance.object.type in ("MESH", "CURVES") and bool(
        source.modifiers or getattr(source.data, "shape_keys", None))


class Motion:
    """Empty until something is recorded, so that all keeps still."""

    def __init__(self) -> None:
        self.poses: dict[Hashable, list[np.ndarray]] = defaultdict(list)
        self.neighbours: Motion | None = None  # from the frame before to the one after, for the Vector pass

    def record(self, depsgraph: Any, set_frame: Callable[[int, float], None]) -> None:
        """Samples the motion for blur, or else for the Vector pass."""
        scene = depsgraph.scene
        if not scene.camera or scene.camera.type != "CAMERA":
            return
        if scene.render.use_motion_blur:
            # Blender 4.2 moved this setting out of Cycles.
            owner = scene.render if hasattr(scene.render, "motion_blur_position") else getattr(scene, "cycles", None)
            opening = OPENING[getattr(owner, "motion_blur_position", "CENTER")]
            self.record_at(depsgraph, set_frame,
                           (opening + np.linspace(0, 1, TIME_COUNT)) * scene.render.motion_blur_shutter)
        elif depsgraph.view_layer.use_pass_vector:
            self.neighbours = Motion()
            self.neighbours.record_at(depsgraph, set_frame, np.linspace(-1, 1, TIME_COUNT))

    def record_at(self, depsgraph: Any, set_frame: Callable[[int, float], None], offsets: np.ndarray) -> None:
        """Leaves the scene at the time at which it was."""
        now = depsgraph.scene.frame_current + depsgraph.scene.frame_subframe
        try:
            for time in now + offsets:
                set_frame(math.floor(time), time % 1)
                self.record_pose(depsgraph)
        finally:
            set_frame(math.floor(now), now % 1)

    def record_pose(self, depsgraph: Any) -> None:
        viewer = depsgraph.scene.camera.evaluated_get(depsgraph)
        self.poses["camera"].append(camera.world_to_camera(viewer))
        self.poses["raster"].append(camera.world_to_raster(viewer, depsgraph))
        points: dict[int, np.ndarray] = {}
        for instance in depsgraph.object_instances:
            key = identify(instance)
            self.poses["matrix", key].append(rib.matrix(instance.matrix_world))
            if may_deform(instance):
                geometry = instance.object.data
                if geometry.as_pointer() not in points:
                    points[geometry.as_pointer()] = arrays.positions(geometry)
                self.poses["points", key].append(points[geometry.as_pointer()])

    def moving(self, key: Hashable) -> list[np.ndarray]:
        """Empty for what keeps still, and for what is not there all the time."""
        poses = self.poses.get(key, [])
        moves = len(poses) == TIME_COUNT and not all(np.array_equal(poses[0], pose) for pose in poses[1:])
        return poses if moves else []

    def of_camera(self, viewer: Any) -> list[np.ndarray]:
        return self.moving("camera") or [camera.world_to_camera(viewer)]

    def of_instance(self, instance: Any) -> list[np.ndarray]:
        moving = self.moving(("matrix", identify(instance))) if self.poses else []
        return moving or [rib.matrix(instance.matrix_world)]

    def of_points(self, instance: Any) -> list[np.ndarray]:
        return self.moving(("points", identify(instance)))

    def projection_row(self, instance: Any, neighbour: str, row: str) -> list[float]:
        """The "x", "y" or "w" of the matrix from the instance's space to the pixels of a neighbouring frame."""
        assert self.neighbours
        time = NEIGHBOURS[neighbour]
        matrix = self.neighbours.of_instance(instance)[time] @ self.neighbours.poses["raster"][time]
        return matrix[:, "xyzw".index(row)].tolist()

    def steps_of_points(self, instance: Any) -> dict[str, np.ndarray]:
        """The points' offsets to each neighbouring frame. Empty if they keep still, or change in number."""
        poses = self.neighbours.of_points(instance) if self.neighbours else []
        if len({len(pose) for pose in poses}) != 1:
            return {}
        return {neighbour: poses[time] - poses[TIME_COUNT // 2] for neighbour, time in NEIGHBOURS.items()}
