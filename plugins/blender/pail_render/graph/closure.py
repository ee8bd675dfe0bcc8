"""What a shader socket carries."""
from dataclasses import dataclass

from .source import COLOR, Source, Value, constant

BLACK = constant(COLOR, 0)


@dataclass(frozen=True)
class Closure:
    """Colours, which mix and add as any do. The renderer finds each lobe's weight in `scattered`."""

    scattered: Value = BLACK
    emitted: Value = BLACK
    clear: Value = BLACK  # the share of the light that passes straight through
    scattering: Value = BLACK  # of a medium, as are the next two
    absorption: Value = BLACK
    phase: Value = BLACK  # as node_phase() gives it
    holds_out: bool = False
    tints: bool = False  # `clear` may have a colour

    @property
    def colors(self) -> dict[str, Value]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Value)}


def emission(source: Source, color: Value, strength: Value) -> Closure:
    source.include("bsdfs")
    return Closure(emitted=source.call(COLOR, "node_emission", color, strength))


def medium(source: Source, color: Value, density: Value, anisotropy: Value, passed: Value | None = None,
           glow: Value = BLACK) -> Closure:
    """With `passed`, which is an Absorption Color, it absorbs some of what it does not scatter."""
    source.include("volumes")
    scattering = source.call(COLOR, "node_scattering", color, density)
    absorption = source.call(COLOR, "node_principled_absorption", color, density, passed) if passed else BLACK
    return Closure(emitted=glow, scattering=scattering, absorption=absorption,
                   phase=source.call(COLOR, "node_phase", scattering, anisotropy))


def factors(emitted: Value) -> tuple[Value, float]:
    """A colour and a constant strength whose product it is."""
    if emitted.call[0] == "node_emission" and emitted.call[2].constant is not None:
        return emitted.call[1], emitted.call[2].constant
    return emitted, 1


def combine(source: Source, form: str, first: Closure, second: Closure) -> Closure:
    """`form` is an expression of two colours."""
    colors = {name: source.let(COLOR, form.format(a, b))
              for (name, a), b in zip(first.colors.items(), second.colors.values()) if not a == b == BLACK}
    return Closure(**colors, holds_out=first.holds_out or second.holds_out, tints=first.tints or second.tints)
