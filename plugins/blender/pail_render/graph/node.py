"""What a translator sees of its node, and how it is registered."""
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Callable, Mapping, Sequence

from .closure import Closure
from .source import COLOR, FLOAT, VECTOR, Source, Value, constant

if TYPE_CHECKING:
    from .compiler import Compiler, Scope

# By each output's identifier or name. A function is called only if its output is used, and once.
Outputs = Mapping[str, Any]


@dataclass(frozen=True)
class Translator:
    translate: Callable[["Node"], Outputs]
    library: str


TRANSLATORS: dict[str, Translator] = {}


def translator(*node_types: str, library: str = "sockets") -> Callable[[Any], Any]:
    """Registers a function for the nodes whose `type` is one of these. Their shaders include
    <pail/nodes/LIBRARY.sl>. It may leave an output out: that passes the main input through, with a warning."""
    def register(function: Callable[["Node"], Outputs]) -> Callable[["Node"], Outputs]:
        TRANSLATORS.update(dict.fromkeys(node_types, Translator(function, library)))
        return function
    return register


class Node:
    """An input is named by its identifier or its name, or counted, among those that the node's settings enable."""

    def __init__(self, blender: Any, compiler: "Compiler", scope: "Scope") -> None:
        self.blender = blender
        self.compiler = compiler
        self.scope = scope
        self.source: Source = compiler.source
        self.site = compiler.site
        self.images = compiler.files.images
        self.inputs = [socket for socket in blender.inputs if socket.enabled]

    def warn(self, message: str) -> None:
        """`message` follows the node's name."""
        self.compiler.warn(f'node "{self.blender.name}" {message}')

    def find(self, key: str | int) -> Any:
        if isinstance(key, int):
            return self.inputs[key] if key < len(self.inputs) else None
        return (next((socket for socket in self.inputs if socket.identifier == key), None) or
                next((socket for socket in self.inputs if socket.name == key), None))

    def has(self, key: str | int) -> bool:
        return self.find(key) is not None

    def is_linked(self, key: str | int) -> bool:
        return self.has(key) and self.scope.is_linked(self.find(key))

    def is_used(self, output: str) -> bool:
        """Whether a link leaves the output of this name."""
        return output in self.blender.outputs and self.scope.links.leave(self.blender.outputs[output])

    def input(self, key: str | int, kind: str, default: Any = None) -> Value:
        """With Blender's conversion to `kind`. A `default` that is a function stands in for a link, as generated
        coordinates do. One that is a number stands in for an input that this node or this Blender lacks."""
        if callable(default) and not self.is_linked(key):
            return default()
        if default is not None and not self.has(key):
            return constant(kind, default)
        return self.source.convert(self.scope.value(self.find(key)), kind)

    def number(self, key: str | int, default: Any = None) -> Value:
        return self.input(key, FLOAT, default)

    def color(self, key: str | int, default: Any = None) -> Value:
        return self.input(key, COLOR, default)

    def vector(self, key: str | int, default: Any = None) -> Value:
        return self.input(key, VECTOR, default)

    def closure(self, key: str | int) -> Closure:
        return self.scope.value(self.find(key)) or Closure()

    def parameter(self, kind: str, value: Any) -> Value:
        return self.source.parameter(kind, value)

    def table(self, kind: str, rows: Any) -> Value:
        return self.source.table(kind, rows)

    def let(self, kind: str, expression: str) -> Value:
        return self.source.let(kind, expression)

    def call(self, kind: str, function: str, *arguments: Value | str | float) -> Value:
        return self.source.call(kind, function, *arguments)

    def call_with_outputs(self, kinds: Sequence[str], function: str, *arguments: Value | str | float) -> list[Value]:
        return self.source.call_with_outputs(kinds, function, *arguments)

    # What unlinked inputs default to.

    def position(self) -> Value:
        """In world space. In a world's graph, it is the direction of the ray."""
        return self.site["position"]

    def normal(self) -> Value:
        """In world space, facing the incoming ray."""
        return self.site["normal"]

    def object_normal(self) -> Value:
        return self.site["object_normal"]

    def generated(self) -> Value:
        return self.site.generated()

    def uv(self) -> Value:
        """(u, v, 0) of the map that renders. v runs up the image."""
        return self.site.uv("")
