"""The source of one shader as it is built, with the arguments that go with it."""
import hashlib
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Hashable, Sequence

import numpy as np

FLOAT, COLOR, VECTOR, STRING = "float", "color", "vector", "string"

# A request takes 1,000 parameters. After the first of these counts, numbers share arrays of the second.
NAMED_PARAMETERS, PACK_SIZE = 450, 1024


@dataclass(frozen=True)
class Value:
    """A typed expression, which formats as its code. That is a name or as cheap, so it may be repeated."""

    kind: str
    code: str
    # What its parameter holds, where it is no more than that: a float or a tuple. Code that depends on it is no
    # longer shared between graphs, so it is for what must be known before rendering, such as a light's colour.
    constant: Any = field(default=None, compare=False)
    # The library's function that gave it, and then the arguments of that call.
    call: tuple[Any, ...] = field(default=("",), compare=False, repr=False)
    # The least and the most that it can be, where its node knows them.
    extremes: tuple[float, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return self.code


def constant(kind: str, number: float) -> Value:
    return Value(kind, f"{kind}({number:.9g})", number if kind == FLOAT else (number,) * 3)


def literal(value: Value | str | float) -> str:
    """An argument of a call. A `str` is a word of one of Blender's menus, and never a name that a user typed."""
    if isinstance(value, str):
        if not re.fullmatch(r"\w*", value, re.ASCII):
            raise ValueError(f"{value!r} cannot be part of a shader's source")
        return f'"{value}"'
    return value.code if isinstance(value, Value) else f"{value:.9g}"


class Source:
    def __init__(self) -> None:
        self.libraries = ["sockets"]
        self.declarations: list[str] = []
        self.statements: list[str] = []
        self.arguments: dict[str, Any] = {}
        self.labels: Counter[str] = Counter()
        self.pack: tuple[str, int] = ("", PACK_SIZE)  # the last such array, and how much of it is taken
        self.known: dict[Hashable, Any] = {}

    def include(self, library: str) -> None:
        if library not in self.libraries:
            self.libraries.append(library)

    def mark(self) -> tuple[int, int, int]:
        return len(self.declarations), len(self.statements), len(self.arguments)

    def rewind(self, mark: tuple[int, int, int]) -> None:
        """Forgets all that was added since."""
        del self.declarations[mark[0]:], self.statements[mark[1]:]
        self.arguments = dict(list(self.arguments.items())[:mark[2]])
        self.known.clear()
        self.pack = "", PACK_SIZE

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self.known:
            self.known[key] = make()
        return self.known[key]

    def declare(self, kind: str, argument: Any, default: str, length: int | None = None, label: str = "") -> str:
        """`label` is a word of Blender's own. It names the parameter, for those who edit it in the viewer."""
        stem = re.sub("[^A-Za-z]", "", label.title())
        stem = stem if len(stem) > 2 else "Setting"  # the language's globals are as short as that
        self.labels[stem] += 1
        name = stem + (str(self.labels[stem]) if self.labels[stem] > 1 else "")
        self.arguments[name] = argument
        # The renderer would carry a vector from the shader's space to the camera's.
        stored_kind = COLOR if kind == VECTOR else kind
        self.declarations.append(f"{stored_kind} {name}{f'[{length}]' if length else ''} = {default}")
        return name

    def parameter(self, kind: str, value: Any, label: str = "") -> Value:
        """A number, the first three of a sequence, or any text."""
        if kind == STRING:
            return Value(kind, self.declare(kind, value, '""', label=label), value)
        numbers = np.nan_to_num(np.array([value] if kind == FLOAT else value[:3], np.float32)).tolist()
        held = numbers[0] if kind == FLOAT else tuple(numbers)
        if len(self.arguments) < NAMED_PARAMETERS:
            return Value(kind, self.declare(kind, held, "0", label=label), held)
        return Value(kind, f"{kind}({', '.join(map(self.packed, numbers))})", held)

    def packed(self, number: float) -> str:
        name, taken = self.pack
        if taken == PACK_SIZE:
            name, taken = self.declare(FLOAT, [0.0] * PACK_SIZE, "0", PACK_SIZE, "Numbers"), 0
        self.arguments[name][taken] = number
        self.pack = name, taken + 1
        return f"{name}[{taken}]"

    def table(self, kind: str, rows: Any) -> Value:
        """An array parameter, of numbers or of triples. Its length is part of the source."""
        numbers = np.nan_to_num(np.array(rows, np.float32))
        return Value(f"{kind}[]", self.declare(kind, numbers.ravel().tolist(), "0", len(numbers)))

    def primvar(self, name: str, kind: str, length: int | None, default: str) -> Value:
        """A parameter that geometry may give."""
        declaration = f"varying {kind} {name}{f'[{length}]' if length else ''} = {default}"
        if declaration not in self.declarations:
            self.declarations.append(declaration)
        return Value(kind, name)

    def let(self, kind: str, expression: str, call: tuple[Any, ...] = ("",)) -> Value:
        if (kind, expression) not in self.known:
            name = f"v{len(self.statements)}"
            self.statements.append(f"{kind} {name} = {expression};")
            self.known[kind, expression] = Value(kind, name, call=call)
        return self.known[kind, expression]

    def call(self, kind: str, function: str, *arguments: Value | str | float) -> Value:
        return self.let(kind, f"{function}({', '.join(map(literal, arguments))})", (function, *arguments))

    def call_with_outputs(self, kinds: Sequence[str], function: str, *arguments: Value | str | float) -> list[Value]:
        """Calls a function whose last parameters are outputs of these kinds, and returns those."""
        inputs = tuple(map(literal, arguments))
        if (function, inputs) not in self.known:
            results = [Value(kind, f"v{len(self.statements)}_{index}", call=(function, *arguments))
                       for index, kind in enumerate(kinds)]
            self.statements.append("".join(f"{result.kind} {result}; " for result in results) +
                                   f"{function}({', '.join([*inputs, *map(str, results)])});")
            self.known[function, inputs] = results
        return self.known[function, inputs]

    def convert(self, value: Value, kind: str) -> Value:
        """As a link between sockets of two kinds does."""
        if value.kind == kind:
            return value
        if value.kind == FLOAT and value.constant is not None:
            return Value(kind, f"{kind}({value})", (value.constant,) * 3)
        if kind != FLOAT:
            return self.let(kind, f"{kind}({value})" if value.kind == FLOAT else f"{kind} {value}")
        return self.call(FLOAT, "node_luminance" if value.kind == COLOR else "node_average", value)

    def is_read(self, value: Value, times: int) -> bool:
        """Whether exactly so many statements read a value, after the one that makes it."""
        name = re.compile(rf"\b{re.escape(value.code)}\b")
        return sum(bool(name.search(statement)) for statement in self.statements) == times + 1

    def text(self, shader_kind: str) -> str:
        return "".join([*(f"#include <pail/nodes/{library}.sl>\n" for library in self.libraries),
                        f"\n{shader_kind} graph(", ";".join(f"\n    {line}" for line in self.declarations), ")\n{\n",
                        *(f"    {line}\n" for line in self.statements), "}\n"])

    def save(self, shader_kind: str, folder: Path) -> str:
        """Gives the name by which RIB asks for the shader. Equal sources are one file."""
        text = self.text(shader_kind)
        path = folder / f"{shader_kind}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.sl"
        if not path.exists():
            path.write_text(text)
        return str(path.with_suffix(""))
