"""Light linking, from Blender 4.0: which lights do not shine on an object."""
from typing import Any, Callable


def link_states(collection: Any) -> dict[str, bool]:
    """Whether each object in a receiver collection is included, by its name. Exclusion wins."""
    members = [*(([source], link) for source, link in zip(collection.objects, collection.collection_objects)),
               *((child.all_objects, link) for child, link in zip(collection.children, collection.collection_children))]
    states: dict[str, bool] = {}
    for sources, link in members:
        for source in sources:
            included = link.light_linking.link_state == "INCLUDE"
            states[source.name_full] = included and states.get(source.name_full, True)
    return states


def report_untranslated(source: Any, warn: Callable[[str], None]) -> None:
    linking = getattr(source, "light_linking", None)
    if linking and linking.blocker_collection:
        warn(f'Object "{source.name}": shadow linking is not translated')
    if linking and linking.receiver_collection and source.type != "LIGHT":
        warn(f'Object "{source.name}": light linking is translated only for lights')


class Links:
    def __init__(self) -> None:
        self.receivers: dict[str, dict[str, bool]] = {}  # of each linked light, by its handle

    def copy(self) -> "Links":
        links = Links()
        links.receivers = dict(self.receivers)
        return links

    def add(self, handle: str, source: Any) -> None:
        self.receivers.pop(handle, None)
        linking = getattr(source.original, "light_linking", None)
        if linking and linking.receiver_collection:
            self.receivers[handle] = link_states(linking.receiver_collection)

    def unlit_by(self, names: list[str]) -> list[str]:
        """The handles for an object, whose name is followed by its instancer's. A light that includes no object
        shines on all that it does not exclude."""
        def shines(states: dict[str, bool]) -> bool:
            return next((states[name] for name in names if name in states), not any(states.values()))

        return [handle for handle, states in self.receivers.items() if not shines(states)]
