"""Light and shadow linking, from Blender 4.0: which lights do not shine on an object, and which it does not block."""
import hashlib
from typing import Any, Callable


def link_states(collection: Any) -> dict[str, bool]:
    """Whether each object in a receiver or blocker collection is included, by its name. Exclusion wins."""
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
    if linking and (linking.receiver_collection or linking.blocker_collection) and source.type != "LIGHT":
        warn(f'Object "{source.name}": light and shadow linking are translated only for lights')


def takes_part(states: dict[str, bool], names: list[str]) -> bool:
    """For an object, whose name is followed by its instancer's. A collection that includes no object takes all that
    it does not exclude."""
    return next((states[name] for name in names if name in states), not any(states.values()))


def group_of(collection: Any) -> str:
    """A hash, since the collection's own name may hold the operators of a subset, such as "-" and ","."""
    return "blockers_" + hashlib.sha256(collection.name_full.encode(errors="surrogateescape")).hexdigest()[:12]


def shadow_subset(source: Any) -> str:
    """The group of a blocker collection holds the exceptions: those that it includes, or else those it excludes."""
    collection = getattr(getattr(source.original, "light_linking", None), "blocker_collection", None)
    states = link_states(collection) if collection else {}
    return "" if not states else ("" if any(states.values()) else "-") + group_of(collection)


class Links:
    def __init__(self) -> None:
        self.receivers: dict[str, dict[str, bool]] = {}  # of each linked light, by its handle
        self.blockers: dict[str, dict[str, bool]] = {}  # of each blocker collection, by its group

    def copy(self) -> "Links":
        links = Links()
        links.receivers = dict(self.receivers)
        links.blockers = dict(self.blockers)
        return links

    def add(self, handle: str, source: Any) -> None:
        self.receivers.pop(handle, None)
        linking = getattr(source.original, "light_linking", None)
        if linking and linking.receiver_collection:
            self.receivers[handle] = link_states(linking.receiver_collection)
        if linking and linking.blocker_collection:
            self.blockers[group_of(linking.blocker_collection)] = link_states(linking.blocker_collection)

    def unlit_by(self, names: list[str]) -> list[str]:
        """The handles of the lights."""
        return [handle for handle, states in self.receivers.items() if not takes_part(states, names)]

    def groups(self, names: list[str]) -> str:
        return ",".join(sorted(group for group, states in self.blockers.items()
                               if takes_part(states, names) == any(states.values())))
