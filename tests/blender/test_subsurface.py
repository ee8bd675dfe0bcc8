"""Subsurface scattering agrees with Cycles, in each of its methods."""
import bpy
from studio import BLENDER_4, Gallery, add, add_light, graph_material, shaded

WAX, RADIUS = (0.85, 0.6, 0.35), (1, 0.5, 0.25)
# With a scale for each that lets some light through.
METHODS = {"BURLEY": 0.6, **({"RANDOM_WALK": 1.5, "RANDOM_WALK_SKIN": 0.8} if BLENDER_4 else
                             {"RANDOM_WALK_FIXED_RADIUS": 1.5, "RANDOM_WALK": 0.8})}
WALKS = [method for method in METHODS if method != "BURLEY"]


def node(g, method, color=WAX, **more):
    return g.SubsurfaceScattering(Color=color, Scale=METHODS[method], Radius=RADIUS, falloff=method, **more)


def principled(g, method, share=1, **more):
    scale = METHODS[method]
    inputs = (dict(Subsurface_Weight=share, Subsurface_Scale=scale, Subsurface_Radius=RADIUS) if BLENDER_4 else
              dict(Subsurface=share, Subsurface_Color=(0.9, 0.5, 0.3), Subsurface_Radius=[scale * r for r in RADIUS]))
    return g.BsdfPrincipled(Base_Color=WAX, Roughness=0.4, subsurface_method=method, **inputs, **more)


class Subsurface(Gallery):
    def setUp(self):
        super().setUp()
        add_light("SUN", rotation=(-0.9, 0, 0), energy=4, angle=0.5)
        self.scene.world = shaded(bpy.data.worlds.new("World"), lambda g: g.Background((0.2, 0.2, 0.2)))
        self.scene.render.film_transparent = True
        self.scene.cycles.samples, self.scene.pail.samples = 96, 128

    def test_node(self):
        self.exhibit({
            **{method: lambda g, method=method: node(g, method) for method in METHODS},
            "Anisotropy": lambda g: node(g, WALKS[0], Anisotropy=0.7),
            "Checks": lambda g: node(g, WALKS[0], g.TexChecker(Color1=WAX, Color2=(0, 0.3, 0.6), Scale=2)),
            "Mixed": lambda g: g.MixShader(0.4, node(g, WALKS[0]), node(g, WALKS[1], (0.2, 0.4, 0.8))),
        })
        self.assert_each_like_cycles(brightness=0.05, difference=0.1)

    def test_principled(self):
        self.exhibit({
            **{method: lambda g, method=method: principled(g, method) for method in METHODS},
            "Half": lambda g: principled(g, WALKS[0], 0.5),
            "Coated": lambda g: principled(g, WALKS[0], Coat_Weight=1, Coat_Roughness=0.3),
        })
        # Blender 3 dims the light at both ends of a walk by a Fresnel term, which Blender 4's model lacks.
        self.assert_each_like_cycles(*(0.04, 0.08) if BLENDER_4 else (0.11, 0.14))

    def test_light_enters_through_another_material(self):
        block = add("cube", graph_material(lambda g: node(g, WALKS[0])), size=3)
        block.scale.y = 0.1
        block.data.materials.append(graph_material(lambda g: g.BsdfDiffuse((0, 0, 0))))
        next(face for face in block.data.polygons if face.normal.y > 0.5).material_index = 1
        self.scene.cycles.samples = self.scene.pail.samples = 32
        self.assert_like_cycles(brightness=0.04, difference=0.25)
