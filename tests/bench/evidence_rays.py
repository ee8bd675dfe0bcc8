"""How ray tracing scales with instances and with the number of objects."""
import math
import random
from collections.abc import Iterator
from functools import partial

from trials import Laboratory, print_table, times

CAMERA = 'PixelSamples 2 2 Projection "perspective" "fov" [40] Translate 0 0 {distance} Rotate -25 1 0 0'
SUN = 'LightSource "sun" 1 "from" [-1 2 -1] "to" [0 0 0]'
COLUMNS, ROWS = 100, 50


def floor(half_width: float, height: float) -> str:
    corners = " ".join(f"{x * half_width} {height} {z * half_width}" for x, z in ((-1, -1), (-1, 1), (1, 1), (1, -1)))
    return f'Polygon "P" [{corners}]'


def ring() -> str:
    """A bumpy torus of 10,000 triangles."""
    points, indices = [], []
    for column in range(COLUMNS):
        for row in range(ROWS):
            along, around = math.tau * column / COLUMNS, math.tau * row / ROWS
            tube = 0.12 + 0.02 * math.sin(7 * along)
            radius = 0.3 + tube * math.cos(around)
            points += [radius * math.cos(along), radius * math.sin(along), tube * math.sin(around)]
            a, b, c, d = ((column + i) % COLUMNS * ROWS + (row + j) % ROWS for i, j in ((0, 0), (1, 0), (1, 1), (0, 1)))
            indices += [a, b, c, a, c, d]
    return (f'PointsPolygons [{"3 " * (len(indices) // 3)}] [{" ".join(map(str, indices))}] '
            f'"P" [{" ".join(f"{number:.5f}" for number in points)}]')


def instances(count: int) -> str:
    chance, side = random.Random(1), math.isqrt(count)
    world = [SUN, 'Surface "matte"', floor(side, 0), f'ObjectBegin "ring" {ring()} ObjectEnd']
    for i in range(count):
        world.append(f"TransformBegin Translate {i % side - side / 2} 0.45 {i // side - side / 2} "
                     f'Rotate {chance.uniform(0, 360):.1f} 0 1 0 ObjectInstance "ring" TransformEnd')
    return "\n".join(world)


def spheres(count: int) -> str:
    """A cloud over a floor, each sphere with a colour and a size of its own."""
    chance = random.Random(1)
    world = [SUN, 'Surface "principled"', floor(20, -3)]
    for _ in range(count):
        colour = " ".join(f"{chance.random():.2f}" for _ in range(3))
        place = " ".join(f"{chance.uniform(-reach, reach):.3f}" for reach in (5, 3, 5))
        radius = chance.uniform(0.02, 0.04)
        world.append(f'AttributeBegin Surface "principled" "basecolor" [{colour}] Translate {place} '
                     f"Sphere {radius:.4f} {-radius:.4f} {radius:.4f} 360 AttributeEnd")
    return "\n".join(world)


def instance_rows(laboratory: Laboratory) -> Iterator[list[str | float]]:
    world = instances(10_000)
    for width, height in ((160, 120), (1280, 720)):
        scene = laboratory.write_scene("instances", f"Format {width} {height} 1 {CAMERA.format(distance=110)}", world)
        trial = laboratory.take_turns(lambda: laboratory.render(scene))[0]
        rays = laboratory.statistics(scene)["frames"][0]["rays"]
        yield [f"{width}×{height}", trial.seconds, trial.peak_megabytes, rays["count"] / 1e6, str(rays["shapes_built"])]


def sphere_rows(laboratory: Laboratory, width: int, height: int) -> Iterator[list[str | float]]:
    options = f"Format {width} {height} 1 {CAMERA.format(distance=14)}"
    scenes = {count: laboratory.write_scene(f"spheres-{count}", options, spheres(count)) for count in (2_000, 20_000)}
    trials = laboratory.take_turns(*(partial(laboratory.render, scene) for scene in scenes.values()))
    rays = [laboratory.statistics(scene)["frames"][0]["rays"]["count"] for scene in scenes.values()]
    for count, trial, ray_count in zip(scenes, trials, rays):
        yield [f"{width}×{height}", f"{count:,}", trial.seconds, times(trial.seconds / trials[0].seconds),
               ray_count / 1e6, times(ray_count / rays[0]), trial.peak_megabytes]


def print_rays(laboratory: Laboratory) -> None:
    print_table(["Picture", "Seconds", "Peak MB", "Rays, millions", "Meshes built"], instance_rows(laboratory),
                "10,000 instances of a mesh of 10,000 triangles under a sun with traced shadows, on two threads.")
    print_table(["Picture", "Spheres", "Seconds", "Ratio", "Rays, millions", "Ratio", "Peak MB"],
                [*sphere_rows(laboratory, 640, 480), *sphere_rows(laboratory, 320, 240)],
                "A cloud of small `principled` spheres over a floor, with shadows and reflections, on two threads.")
