"""Finding the rules that choose a thing, without trying every rule."""

import fnmatch
from collections import defaultdict
from collections.abc import Iterable

from tilewright.formats.rules.reader import Rule
from tilewright.model.keywords import normalize
from tilewright.model.values import Properties


def matches(pattern: str, name: str) -> bool:
    """Whether a name fits a pattern. They compare as keywords do, with `*` and `?` wild."""
    return fnmatch.fnmatchcase(normalize(name), normalize(pattern).replace("[", "[[]"))


def as_ranges(numbers: Iterable[int]) -> str:
    """Numbers as a rules file chooses them: `"3, 10-19"`."""
    spans: list[list[int]] = []
    for number in sorted(numbers):
        if spans and spans[-1][-1] == number - 1:
            spans[-1][1:] = [number]
        else:
            spans.append([number])
    return ", ".join("-".join(map(str, span)) for span in spans)


class Section:
    """The rules under one heading. Each search gives them in the order of the file."""

    def __init__(self, rules: list[Rule]) -> None:
        self._rules = rules
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for index, rule in enumerate(rules):
            self._by_name[normalize(rule.name)].append(index)
        self._patterns = [name for name in self._by_name if "*" in name or "?" in name]

    def named(self, *names: str, id: int = 0) -> list[Rule]:
        """Those that match a name, or give the id as `#12`, which no wildcard matches."""
        keys = {key for key in self._patterns for name in names if matches(key, name)}
        keys.update([f"#{id}"] if id else [])
        found = (self._by_name.get(key, ()) for key in keys.union(map(normalize, names)))
        return [self._rules[index] for index in sorted(index for each in found for index in each)]

    def for_values(self, properties: Properties) -> list[Rule]:
        """Those whose name is a property's, and whose key matches its value."""
        values = {normalize(name): value for name, value in reversed(properties.items())}
        indices = (
            index
            for name, value in values.items()
            for index in self._by_name.get(name, ())
            if _is_chosen(value, self._rules[index].which)
        )
        return [self._rules[index] for index in sorted(indices)]


def _is_chosen(value: object, which: str) -> bool:
    text = f"{value:g}" if isinstance(value, float) else str(value)
    # Keywords ignore `-`, but -1 is not 1.
    same_sign = which == "*" or text.startswith("-") == which.startswith("-")
    return value is not None and same_sign and matches(which, text)
