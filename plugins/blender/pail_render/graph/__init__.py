"""Compiles Blender's shader graphs to source in Pail's shading language.

`compiler` walks a graph and hands each node to its translator, as a `Node`. The translator adds calls of the
renderer's node library (core/shaders/nodes) to a `Source`. Numbers and text from the .blend only ever become
arguments, so graphs of one shape share one source, and so one program."""
from .closure import Closure
from .node import Node, Outputs, translator
from .source import COLOR, FLOAT, VECTOR, Value

__all__ = ["COLOR", "FLOAT", "VECTOR", "Closure", "Node", "Outputs", "Value", "translator"]
