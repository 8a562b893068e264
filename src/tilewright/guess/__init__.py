"""From a map that was made for another game to the rules that make it play.

Everything fuzzy is here. The rest of the library reads only keywords.
"""

from collections.abc import Iterator

from tilewright.errors import MapError
from tilewright.formats.rules.writer import Rule, Selector
from tilewright.guess import foreign, scaffolding, solids, start
from tilewright.guess.movement import weigh
from tilewright.guess.solids import Solids
from tilewright.guess.survey import Survey
from tilewright.model.conventions import movement_of, start_of
from tilewright.model.keywords import Movement
from tilewright.model.tilemap import TileMap
from tilewright.model.world import Room, World

_MOST_ROOMS, _MOST_CELLS = 24, 2**21  # Enough of a world to know its habits.


def guess_rules(source: TileMap | World, movement: Movement | None = None) -> list[Rule]:
    """Rules for whatever a map leaves unsaid, each with its reason. The map is not changed.

    Of a world, the rooms from its `start` on are looked at. With `movement`, the other rules suit
    that, and none is given for it.
    """
    world = World.of(source)
    surveys = dict(_surveys(world))
    known = {survey: solids.declared(survey) for survey in surveys.values()}
    sides = {survey: solids.from_the_side(survey, each) for survey, each in known.items()}
    rules = []
    said = world.start.tilemap.traits.movement or world.traits.movement
    is_each_rooms_own = movement is None and said is not None
    if not (movement := movement or said):
        movement, reason = weigh(list(sides.items()))
        rules.append(Rule(("map",), {"movement": movement}, reason))
    chosen = {}
    for survey, each in known.items():
        own = movement_of(survey.tilemap, world) if is_each_rooms_own else movement
        chosen[survey] = sides[survey] if own == "platform" else solids.from_above(survey, each)
    rules += _start(world, surveys, chosen, movement)
    for survey, blocking in chosen.items():
        rules += [*blocking.rules, *scaffolding.scaffolding(survey, blocking)]
    return _merged([*rules, *foreign.foreign_properties(list(chosen))])


def _surveys(world: World) -> Iterator[tuple[Room, Survey]]:
    cells = 0
    for room in list(dict.fromkeys([world.start, *world]))[:_MOST_ROOMS]:
        try:
            tilemap = room.tilemap
        except MapError:
            if room is world.start:
                raise
            continue  # It is reported when play gets there.
        yield room, Survey(tilemap)
        if (
            cells := cells + sum(layer.area.w * layer.area.h for layer in tilemap.cell_layers)
        ) > _MOST_CELLS:
            break


def _start(
    world: World, surveys: dict[Room, Survey], chosen: dict[Survey, Solids], movement: Movement
) -> Iterator[Rule]:
    is_marked = any(start_of(room.tilemap) for room in surveys)
    for room, survey in surveys.items():
        if marked := start_of(room.tilemap):
            if room is not world.start:
                at = start.place_of(marked, survey) | {"room": room.name}
                yield Rule(("start",), at, "this is the first room that marks a start")
            return
        marker = start.best_marker(survey)
        if marker and (room is world.start or not is_marked):
            # A name serves in every room that has it; a cell or an id belongs to one.
            by_name = not str(marker.at.get("object", "#")).startswith("#")
            is_general = len(world) == 1 or (by_name and room is world.start)
            yield Rule(
                ("start",), marker.at | ({} if is_general else {"room": room.name}), marker.reason
            )
            if marker.part and marker.part.kind == "layer":
                yield marker.part.rule({"scaffolding": True}, f"{marker.part.title} only marks it")
            return
    first = surveys[world.start]
    if rule := start.open_place(first, chosen[first], movement):
        room_key = {"room": world.start.name} if len(world) > 1 else {}
        yield rule._replace(keywords={**rule.keywords, **room_key})


def _merged(rules: list[Rule]) -> list[Rule]:
    """One rule for each selector. Where rooms disagree, the first has its way."""
    merged: dict[Selector | int, Rule] = {}
    for index, rule in enumerate(rules):
        key = rule.selector if len(rule.selector) > 1 else index
        first = merged.setdefault(key, rule)
        if rule.keywords.keys() - first.keywords.keys():
            reason = f"{first.reason}; {rule.reason}"
            merged[key] = Rule(rule.selector, {**rule.keywords, **first.keywords}, reason)
    return list(merged.values())
