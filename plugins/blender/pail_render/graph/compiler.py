"""Walks a graph from an output back to what feeds it, through groups, reroutes and muted nodes.

The walk is written as generators that yield the walks which they wait for, so no depth reaches Python's limit."""
from dataclasses import dataclass
from typing import Any, Callable, Generator

from ..files import Files
from .closure import BLACK, Closure, emission
from .node import TRANSLATORS, Node
from .sites import Site
from .source import COLOR, FLOAT, VECTOR, Source, Value, constant

Walk = Generator[Any, Any, Any]

SHADER = "shader"
KINDS = {"VALUE": FLOAT, "INT": FLOAT, "BOOLEAN": FLOAT, "RGBA": COLOR, "VECTOR": VECTOR, "SHADER": SHADER}

# Groups that use each other twice can double a graph at each level. Images, ramps and curves are never packed, so
# they take up the parameters that a request may have.
MAX_NODES, MAX_PARAMETERS = 20000, 980


class GraphTooLarge(Exception):
    pass


def output_node(owner: Any) -> Any:
    """The active output of a material, world or light: for Cycles, or else for all engines. None without nodes."""
    return owner.node_tree.get_output_node("CYCLES") if owner.use_nodes and owner.node_tree else None


def aov_paths(tree: Any) -> dict[str, list[Any]]:
    """For each AOV's name, the group nodes that lead to its AOV Output, and then that node."""
    found: dict[str, list[Any]] = {}
    places, seen = [(tree, list[Any]())], {tree}
    for place, path in places:
        for node in (node for node in place.nodes if not node.mute):
            if node.type == "OUTPUT_AOV":
                found.setdefault(getattr(node, "aov_name", node.name), [*path, node])  # from Blender 4.2
            elif (inner := getattr(node, "node_tree", None)) and inner not in seen:
                seen.add(inner)
                places.append((inner, [*path, node]))
    return found


def run(walk: Walk) -> Any:
    stack, result = [walk], None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as stop:
            stack.pop()
            result = stop.value
    return result


class Links:
    """An index of one tree's links. Asking a socket for its links would search them all each time."""

    def __init__(self, tree: Any) -> None:
        live = [link for link in tree.links if link.is_valid and not link.is_muted and link.from_socket.enabled]
        self.sources = {link.to_socket.as_pointer(): link.from_socket for link in live}
        self.used = {output.as_pointer() for output in self.sources.values()}

    def source(self, socket: Any) -> Any:
        return self.sources.get(socket.as_pointer())

    def leave(self, output: Any) -> bool:
        return output.as_pointer() in self.used


@dataclass(frozen=True)
class Setting:
    """What an unlinked input hands on. An input that defaults to a coordinate still counts as unlinked."""

    value: Value


class Scope:
    """One tree with one set of inputs. A socket's result is a Value, a Setting, a closure, or None for no link."""

    def __init__(self, compiler: "Compiler", tree: Any, inputs: dict[str, Any]) -> None:
        self.compiler = compiler
        self.links: Links = compiler.once(("links", tree.as_pointer()), lambda: Links(tree))
        self.inputs = inputs
        self.results: dict[int, Any] = {}  # by socket
        self.outputs: dict[int, Any] = {}  # by node

    def is_linked(self, socket: Any) -> bool:
        result = self.results.get(socket.as_pointer())
        return result is not None and not isinstance(result, Setting)

    def value(self, socket: Any) -> Any:
        """The value of an input that has been walked."""
        result = self.results.get(socket.as_pointer())
        return result.value if isinstance(result, Setting) else result or self.compiler.setting(socket)

    def walk_input(self, socket: Any) -> Walk:
        if socket.as_pointer() not in self.results:
            self.results[socket.as_pointer()] = None  # which also ends a cycle
            if output := self.links.source(socket):
                self.results[socket.as_pointer()] = self.compiler.convert((yield self.walk_output(output)), socket)
        return self.results[socket.as_pointer()]

    def walk_output(self, output: Any) -> Walk:
        if output.as_pointer() not in self.results:
            self.results[output.as_pointer()] = None
            self.results[output.as_pointer()] = yield self.walk_node(output.node, output)
        return self.results[output.as_pointer()]

    def walk_node(self, node: Any, output: Any) -> Walk:
        self.compiler.count_node()
        if node.type == "REROUTE":
            return (yield self.walk_input(node.inputs[0])) or self.compiler.zero(output)
        if node.mute:
            bypass = next((link.from_socket for link in node.internal_links if link.to_socket == output), None)
            return bypass and ((yield self.walk_input(bypass)) or self.compiler.zero(output))
        if node.type == "GROUP_INPUT":
            return self.inputs.get(output.identifier)
        if node.type == "GROUP" or getattr(node, "node_tree", None):
            return (yield self.walk_group(node, output))
        outputs = yield self.translate(node)
        result = outputs.get(output.identifier) or outputs.get(output.name)
        if result is None:
            return (yield self.pass_through(node, output, bool(outputs)))
        return result() if callable(result) else result

    def translate(self, node: Any) -> Walk:
        if node.as_pointer() not in self.outputs and node.type in TRANSLATORS:
            translator, view = TRANSLATORS[node.type], Node(node, self.compiler, self)
            for socket in view.inputs:
                yield self.walk_input(socket)
            self.compiler.source.include(translator.library)
            self.outputs[node.as_pointer()] = translator.translate(view)
        return self.outputs.get(node.as_pointer(), {})

    def pass_through(self, node: Any, output: Any, has_others: bool) -> Walk:
        """The main input is the first of the output's own type, with linked ones before the rest. One that hides
        its value, as a normal does, passes on that it has no link."""
        part = f'output "{output.name}" of ' if has_others else ""
        self.compiler.warn(f'{part}node "{node.name}" is not translated')
        inputs = [socket for socket in node.inputs if socket.enabled and socket.type in KINDS and
                  (socket.type == "SHADER") == (output.type == "SHADER")]
        main = min(inputs, key=lambda socket: (socket.type != output.type, not self.links.source(socket)), default=None)
        return main and ((yield self.walk_input(main)) or (None if main.hide_value else self.compiler.setting(main)))

    def enter_group(self, node: Any) -> Walk:
        """Gives the scope within."""
        tree, inputs = node.node_tree, {}
        for socket in node.inputs:
            inputs[socket.identifier] = (yield self.walk_input(socket)) or self.compiler.group_setting(socket)
        return self.compiler.once((tree.as_pointer(), *inputs.values()), lambda: Scope(self.compiler, tree, inputs))

    def walk_aov(self, path: list[Any], name: str) -> Walk:
        """The input of this name of an AOV Output, to which `path` leads through groups."""
        scope = self
        for group in path[:-1]:
            scope = yield scope.enter_group(group)
        socket = path[-1].inputs[name]
        return (yield scope.walk_input(socket)) or self.compiler.setting(socket)

    def walk_group(self, node: Any, output: Any) -> Walk:
        tree = node.node_tree
        if not tree:
            self.compiler.warn(f'node "{node.name}" has lost its group')
            return None
        scope = yield self.enter_group(node)
        end = self.compiler.once(("end", tree.as_pointer()), lambda: max(
            (inner for inner in tree.nodes if inner.type == "GROUP_OUTPUT"),
            key=lambda inner: inner.is_active_output, default=None))
        socket = end and next((socket for socket in end.inputs if socket.identifier == output.identifier), None)
        return socket and ((yield scope.walk_input(socket)) or self.compiler.group_setting(socket))


class Compiler:
    """Compiles one shader. Its `site` says what the graph's coordinates mean: on a surface, a light or the world."""

    def __init__(self, site: Site, files: Files, warn: Callable[[str], None]) -> None:
        self.site = site
        self.source: Source = site.source
        self.once = site.source.once
        self.files = files
        self.warn = warn
        self.node_count = 0

    def evaluate(self, socket: Any) -> Any:
        """What is linked to an input of a tree's output node: a Value, a Closure or None."""
        return self.finish(Scope(self, socket.id_data, {}).walk_input(socket))

    def aov(self, tree: Any, name: str, socket: str) -> Value | None:
        """What the tree writes to that AOV, if anything."""
        path = self.once(("aovs", tree.as_pointer()), lambda: aov_paths(tree)).get(name)
        return self.finish(Scope(self, tree, {}).walk_aov(path, socket)) if path else None

    def finish(self, walk: Walk) -> Any:
        start = self.source.mark()
        try:
            result = run(walk)
        except GraphTooLarge:
            self.warn(f"its graph has more than {MAX_NODES} nodes, or too many images and ramps, and is left out")
            self.source.rewind(start)
            return None
        return result.value if isinstance(result, Setting) else result

    def shade(self, output: Any) -> Closure:
        """The surface of an output node."""
        return self.evaluate(output.inputs["Surface"]) or Closure()

    def fill(self, output: Any) -> str | None:
        """Saves the volume of an output node as a shader, and gives its name. None if that would do nothing."""
        return self.save_medium(self.evaluate(output.inputs["Volume"]) or Closure())

    def save_medium(self, closure: Closure) -> str | None:
        coefficients = closure.scattering, closure.absorption, closure.emitted, closure.phase
        if all(each == BLACK for each in coefficients):
            return None
        self.source.include("medium")
        self.source.statements.append(f"node_medium({', '.join(map(str, coefficients))}, objectspace);")
        self.source.declarations.append("float objectspace = 0")
        return self.source.save("volume", self.files.folder)

    def count_node(self) -> None:
        self.node_count += 1
        if self.node_count > MAX_NODES or len(self.source.arguments) > MAX_PARAMETERS:
            raise GraphTooLarge

    def setting(self, socket: Any) -> Value | None:
        """An input's own value. All uses of a group share the parameter."""
        kind = KINDS.get(socket.type, SHADER)
        if kind == SHADER:
            return None
        label = socket.identifier if socket.node.type in TRANSLATORS else ""  # the inputs of groups are named by users
        return self.once(socket.as_pointer(), lambda: self.source.parameter(kind, socket.default_value, label))

    def group_setting(self, socket: Any) -> Setting | None:
        value = self.setting(socket)
        return Setting(value) if value else None

    def zero(self, output: Any) -> Setting | None:
        """What a reroute or a muted node hands on when nothing feeds it."""
        kind = KINDS.get(output.type, SHADER)
        return None if kind == SHADER else Setting(constant(kind, 0))

    def convert(self, result: Any, socket: Any) -> Any:
        """Converts what a link carries to the type of `socket`, where it ends."""
        kind = KINDS.get(socket.type)
        if isinstance(result, Setting):
            converted = self.convert(result.value, socket)
            return Setting(converted) if isinstance(converted, Value) else converted
        if not isinstance(result, Value):
            return result if kind == SHADER else None
        if kind is None:
            return None
        if kind == SHADER:
            return emission(self.source, self.source.convert(result, COLOR), constant(FLOAT, 1))
        value = self.source.convert(result, kind)
        return value if socket.type not in ("INT", "BOOLEAN") else self.source.call(FLOAT, "node_truncate", value)
