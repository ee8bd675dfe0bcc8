"""One function for each kind of node. Importing a module registers those that it has."""
from . import inputs

__all__ = ["inputs"]
