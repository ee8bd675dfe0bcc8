"""One function for each kind of node. Importing a module registers those that it has."""
from . import colors, converters, hair, inputs, normals, pictures, shaders, sky, textures, volumes

__all__ = ["colors", "converters", "hair", "inputs", "normals", "pictures", "shaders", "sky", "textures", "volumes"]
