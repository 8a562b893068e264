"""Moving platforms: one step in which they all move, and push and carry the other bodies.

They go a pixel at a time. For each pixel, what is in the way moves first, the furthest first;
then the platforms; then the riders, from the bottom of each stack up.

Seen from above, a one-way platform is a raft. Its passengers have their centres on it.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tilewright.kernel.lock import locked
from tilewright.kernel.space import Flag
from tilewright.model.placement import nearest
from tilewright.model.values import Direction, Pixel, Point, Rect
from tilewright.motion.bodies import Body, check_position
from tilewright.motion.collision_world import CollisionWorld

_WAYS = ((0, -1), (1, 0), (-1, 0), (0, 1))  # Up first, so that a rider clears a step.
_SQUEEZE = 2  # Pixels by which a body may slip round a corner rather than be crushed.


class Outcome(NamedTuple):
    """What a step did to the other bodies."""

    crushed: dict[Body, Body]
    """Each with the platform that crushed it."""
    riders: dict[Body, Body]
    """Each with the platform at the bottom of its stack, once all have moved."""


@locked
def move_platforms(collision: CollisionWorld, paths: Mapping[Body, Sequence[Point]]) -> Outcome:
    """Take each platform's top left through exact positions, all in the same time."""
    step, pixels = _Step(collision, paths), {}
    for platform, path in paths.items():
        for x, y in path:
            check_position(x, y)
        corners = [platform.rect.topleft, *((nearest(x), nearest(y)) for x, y in path)]
        if step.is_alone(platform, corners):
            platform.step_to(*corners[-1])
        else:
            pixels[platform] = list(_unit_steps(corners))
    step.carriers = step.find_carriers(list(pixels))
    step.passengers = step.find_passengers(list(pixels))
    count = max(map(len, pixels.values()), default=0)
    for turn in range(count):
        due = {
            platform: ways[turn * len(ways) // count]
            for platform, ways in pixels.items()
            if (turn + 1) * len(ways) // count > turn * len(ways) // count
        }
        for way in _WAYS:
            if going := [platform for platform in due if due[platform] == way]:
                step.advance(going, way)
    for platform, path in paths.items():
        state = platform.state
        if path:
            state.rest_x, state.rest_y = path[-1][0] - state.x, path[-1][1] - state.y
    carriers = step.find_carriers(list(pixels)) if count else step.carriers
    riders = {rider: _bottom_of(rider, carriers) for rider in carriers}
    return Outcome(step.crushed, riders | step.passengers)


def find_riders(collision: CollisionWorld, platforms: list[Body]) -> dict[Body, Body]:
    """Those that stand on some platforms, each with the one at the bottom of its stack."""
    carriers = _Step(collision, dict.fromkeys(platforms)).find_carriers(platforms)
    return {rider: _bottom_of(rider, carriers) for rider in carriers}


class _Step:
    def __init__(self, collision: CollisionWorld, platforms: Mapping[Body, object]) -> None:
        self._collision, self._platforms = collision, platforms
        self.carriers: dict[Body, Body] = {}
        """The one body that takes each rider sideways, even if it stands on several."""
        self.passengers: dict[Body, Body] = {}
        """Each with its raft."""
        self.crushed: dict[Body, Body] = {}

    def is_alone(self, platform: Body, corners: list[Pixel]) -> bool:
        swept = Rect.around(Rect(*corner, *platform.rect.size) for corner in corners)
        return not platform.solid or not self._bodies_in(swept.grown(1, 1), platform)

    def find_carriers(self, platforms: list[Body]) -> dict[Body, Body]:
        """Of the moving things under a rider, the one that most of it stands on."""
        carriers: dict[Body, Body] = {}
        supports = list(platforms)
        for support in supports:
            for rider in self._riders_of(support):
                if rider not in carriers:
                    supports.append(rider)
                rival = carriers.setdefault(rider, support)
                if self._footing(rider, support) > self._footing(rider, rival):
                    carriers[rider] = support
        return carriers

    def find_passengers(self, platforms: list[Body]) -> dict[Body, Body]:
        """One that is on several rafts goes with the last."""
        return {
            body: raft
            for raft in platforms
            if raft.state.is_raft
            for body in self._bodies_in(raft.rect, raft)
            if body.is_aboard(raft)
        }

    def advance(self, platforms: list[Body], way: Direction) -> None:
        """Move some platforms by one pixel."""
        dx, dy = way
        in_the_way: dict[Body, Body] = {}
        pushers = list(platforms)
        for pusher in pushers:
            for body in self._ahead_of(pusher, way):
                if body not in in_the_way:
                    in_the_way[body] = pusher
                    pushers.append(body)
        above = (
            {each: self._riders_of(each) for each in self._stacks_on(pushers)} if dy >= 0 else {}
        )
        aboard = [
            each
            for each, raft in self.passengers.items()
            if raft in platforms and each.is_aboard(raft)
        ]
        moved = set(platforms)
        for body in sorted(in_the_way, key=lambda each: -_front(each, way)):
            if body.nudge(dx, dy) or (
                in_the_way[body].solid != "one_way" and _slip(body, in_the_way[body], way)
            ):
                moved.add(body)
        for platform in platforms:
            platform.step_to(platform.state.x + dx, platform.state.y + dy)
            for body, pusher in in_the_way.items():
                if (
                    pusher is platform
                    and platform.solid is True
                    and body.rect.overlap(platform.rect)
                ):
                    self.crushed.setdefault(body, platform)
        self._carry(above, moved, way)
        for body in sorted(aboard, key=lambda each: -_front(each, way)):
            if body not in moved:
                _ferry(body, way)

    def _carry(self, above: dict[Body, list[Body]], moved: set[Body], way: Direction) -> None:
        """Again while any moves, since a rider may have been waiting for another to make room."""
        pairs = [(rider, support) for support, riders in above.items() for rider in riders]
        if way[0]:
            pairs = [
                (rider, each)
                for rider, each in pairs
                if self.carriers.setdefault(rider, each) is each
            ]
        pairs.sort(key=lambda pair: (-pair[0].rect.bottom, -_front(pair[0], way)))
        count = None
        while count != len(moved):
            count = len(moved)
            for rider, support in pairs:
                is_due = support in moved and rider not in moved
                if is_due and self._make_room(rider, moved, way) and rider.nudge(*way):
                    moved.add(rider)

    def _make_room(self, rider: Body, moved: set[Body], way: Direction) -> bool:
        """A solid rider pushes bodies that would not stop it, or it would end up round them."""
        if not rider.solid or not rider.can_move(*way):
            return True
        ahead = [each for each in self._ahead_of(rider, way) if not each.solid]
        pushed = [each for each in ahead if each not in moved and each.nudge(*way)]
        moved.update(pushed)
        return len(pushed) == len(ahead)

    def _footing(self, rider: Body, support: Body) -> int:
        box, under = rider.rect, support.rect
        if period := self._collision.period:
            box = box.moved(*period.shift_towards(rider.center, support.center))
        return min(box.right, under.right) - max(box.left, under.left)

    def _stacks_on(self, bodies: list[Body]) -> list[Body]:
        found = list(bodies)
        for body in found:
            found += [each for each in self._riders_of(body) if each.solid and each not in found]
        return found

    def _riders_of(self, support: Body) -> list[Body]:
        box = support.rect
        return [
            body
            for body in self._bodies_in(Rect(box.x, box.y - 1, box.w, 1), support)
            if body.state.climb and body.rect.bottom == box.y and _holds(support, body, (0, -1))
        ]

    def _ahead_of(self, pusher: Body, way: Direction) -> list[Body]:
        """Those that it would run into, or that would stop it."""
        box, back = pusher.rect, (-way[0], -way[1])
        return [
            body
            for body in self._bodies_in(box.moved(*way), pusher)
            if not body.rect.overlap(box)
            and (
                _holds(pusher, body, way)
                or (pusher not in self._platforms and _holds(body, pusher, back))
            )
        ]

    def _bodies_in(self, area: Rect, near: Body) -> list[Body]:
        """Those that a platform can move. Any across a seam are given its side's coordinates."""
        found = [
            each
            for each in self._collision.bodies_in(area)
            if each not in self._platforms
            and each is not near
            and each.plane == near.plane
            and not each.passes(Flag.SOLID)
            and not each.goes_through(near)
        ]
        if period := self._collision.period:
            for body in found:
                if not body.rect.overlap(area):
                    body.translate(*period.shift_towards(body.center, area.center))
        return found


def _holds(solid: Body, body: Body, way: Direction) -> bool:
    """Whether one body stops another on its side that faces that way."""
    from_above = way == (0, -1) and not body.passes(Flag.ONE_WAY)
    from_above = from_above and not (solid.state.is_raft and body.boards_rafts)
    return solid.solid is True or (solid.solid == "one_way" and from_above)


def _ferry(body: Body, way: Direction) -> None:
    """Any part of it that overhangs its raft goes over water."""
    swims = body.passes(Flag.WATER)
    body.set_passes(Flag.WATER, True)
    body.nudge(*way)
    body.set_passes(Flag.WATER, swims)


def _slip(body: Body, pusher: Body, way: Direction) -> bool:
    """Get a stuck body out of the way sideways, if only its corner is caught."""
    (dx, dy), box = way, body.rect
    ahead = pusher.rect.moved(dx, dy)
    for far in range(1, _SQUEEZE + 1):
        for sign in (-1, 1):
            side = sign * far * abs(dy), sign * far * abs(dx)
            there = box.moved(*side)
            is_clear = not there.overlap(ahead)
            if body.can_move(*side) and (is_clear or body.fits(there.x + dx, there.y + dy)):
                return body.nudge(*side) and (is_clear or body.nudge(dx, dy))
    return False


def _front(body: Body, way: Direction) -> int:
    """How far along that way its back is, so that of two in a row the leading one has more."""
    box = body.rect
    return way[0] * (box.left if way[0] > 0 else box.right) + way[1] * (
        box.top if way[1] > 0 else box.bottom
    )


def _bottom_of(rider: Body, carriers: dict[Body, Body]) -> Body:
    while rider in carriers:
        rider = carriers[rider]
    return rider


def _unit_steps(corners: list[Pixel]) -> Iterator[Direction]:
    """Along straight lines, with the two axes spread evenly."""
    for (x, y), (to_x, to_y) in itertools.pairwise(corners):
        across, total = abs(to_x - x), abs(to_x - x) + abs(to_y - y)
        for done in range(total):
            in_x = (2 * (done + 1) * across + total) // (2 * total) > (
                2 * done * across + total
            ) // (2 * total)
            yield (1 if to_x > x else -1, 0) if in_x else (0, 1 if to_y > y else -1)
