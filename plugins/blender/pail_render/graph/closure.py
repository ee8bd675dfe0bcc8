"""What a shader socket carries."""
from dataclasses import dataclass

from .source import COLOR, Source, Value, constant

BLACK = constant(COLOR, 0)


@dataclass(frozen=True)
class Closure:
    """Four colours, which mix and add as any do. The renderer finds each lobe's weight in `scattered`."""

    scattered: Value = BLACK
    emitted: Value = BLACK
    clear: Value = BLACK  # the share of the light that passes straight through
    absorption: Value = BLACK  # of a volume
    holds_out: bool = False
    refracts: bool = False

    @property
    def colors(self) -> tuple[Value, Value, Value, Value]:
        return self.scattered, self.emitted, self.clear, self.absorption


def emission(source: Source, color: Value, strength: Value) -> Closure:
    source.include("bsdfs")
    return Closure(emitted=source.call(COLOR, "node_emission", color, strength))


def factors(emitted: Value) -> tuple[Value, float]:
    """A colour and a constant strength whose product it is."""
    if emitted.call[0] == "node_emission" and emitted.call[2].constant is not None:
        return emitted.call[1], emitted.call[2].constant
    return emitted, 1


def combine(source: Source, form: str, first: Closure, second: Closure) -> Closure:
    """`form` is an expression of two colours."""
    scattered, emitted, clear, absorption = (BLACK if a == b == BLACK else source.let(COLOR, form.format(a, b))
                                             for a, b in zip(first.colors, second.colors))
    return Closure(scattered, emitted, clear, absorption, first.holds_out or second.holds_out,
                   first.refracts or second.refracts)
