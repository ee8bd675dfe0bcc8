"""One function for each kind of node. Importing a module registers those that it has."""
from . import colors, converters, inputs, pictures, sky, textures

__all__ = ["colors", "converters", "inputs", "pictures", "sky", "textures"]
