"""Changes to a file that know its syntax, so that most get past the parser."""

import copy
import json
import re
import struct
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

import tomli_w
from lxml import etree

from tilewright.formats.packed.layout import file_bytes
from tools.samples import sections_of

NUMBERS = [0, 1, -1, 2, 3, 7, 255, 256, 4097, 8192, 65535, -65536, 0.5, -0.5, 1e-9, 1e-320, 1e30]
NUMBERS += [
    sign * 2**bits + step for sign in (1, -1) for bits in (22, 28, 31, 32, 63) for step in (-1, 0)
]
NUMBERS += [2**28 - 100, 10**7, 10**400, float("nan"), float("inf")]
TEXTS = [
    "",
    " ",
    ".",
    "..",
    "/",
    "*",
    "#",
    "|",
    "a" * 5000,
    "²",
    "٣",
    "é",
    "🌱",
    "\0",
    "\ud800",
    "\x1b[2J",
]
TEXTS += [
    "true",
    "none",
    "0,0",
    "1e999,nan",
    "#ff00ff",
    "0145",
    "9" * 5000,
    "own+9",
    "0-4294967295",
]
OTHERS = [None, True, False, [], {}, [[]], [0, 0], [-1, 2**28], [None], {"": {}}, {"frames": []}]

# What authors mark things with, and values that those words take.
WORDS = """solid quarters plane bridge stairs one_way ladder water cost y_sort above blend fixed
movement step_ms ambient light light_color flicker speed patrol animations animation class lift show
on_enter on_exit on_use on_touch tilewright.mark pose attribute bitmap glyph"""
MEANINGS = "upper horizontal subtract platform walk cell actor player start solid 2345 masked"
STATEMENTS = """warp P|warp P room=W|warp P map=W|animate T then=T|animate at=P layer=W
set_tile T at=P|set_tile T layer=W|remove|remove P|set W N|clear W|toggle W|add W N
if W > N|unless W|once|else|push N N|launch N N|say W|emit W N|use P"""
ARGUMENTS = {
    "P": "start chest door stair 2,1 0,0 3,1 -9,4 99999999,1",
    "T": "glint gem . * # clear restore 0 3",
    "N": "0 1 -3 0.5 $coins $light 1e9 9e15 -9e15 1e308",
    "W": "gems hall cave map ground objects text.toml things.tmx rooms.world grid.csv pack.zip",
}


def behaviour(random: Random) -> str:
    def argument(kind: re.Match[str]) -> str:
        wild = [*TEXTS, *map(str, NUMBERS), *"\"'“;=", "at=at=", *ARGUMENTS["P"].split()]
        return random.choice(ARGUMENTS[kind[0]].split() if random.random() < 0.9 else wild)

    forms = random.choices(re.split(r"[|\n]", STATEMENTS), k=random.choice([1, 1, 2, 4]))
    return re.sub("[A-Z]", argument, "; ".join(forms))


class Mutator:
    """Besides wild values, it tries the names and values that it has `learn`ed from other files."""

    def __init__(self) -> None:
        self._known: dict[str, dict[str, Any]] = {}

    def learn(self, data: bytes, suffix: str) -> None:
        tree = _parsed(dict(sections_of(data))[b"DESC"] if suffix == ".packed" else data, suffix)
        if isinstance(tree, etree._Element):
            pairs = [pair for element in tree.iter(etree.Element) for pair in element.items()]
        else:
            pairs = [(key, owner[key]) for owner, key in _slots(tree) if isinstance(key, str)]
        for key, value in pairs:
            if len(text := repr(value)) < 400:
                self._known.setdefault(key, {})[text] = value

    def mutate(self, data: bytes, suffix: str, random: Random) -> bytes:
        if suffix == ".packed" and random.random() < 0.95:  # One section, under a new checksum.
            sections = sections_of(data)
            tags = [tag for tag, _ in sections]
            at = random.choice([tags.index(b"DESC"), random.randrange(len(tags))])
            sections[at] = tags[at], self.mutate(sections[at][1], "", random)
            return file_bytes(sections)
        tree = _parsed(data, suffix)
        if tree is None or random.random() < 0.08:
            return _mutate_bytes(data, random)
        for _ in range(random.choice([1, 1, 2, 3])):
            if isinstance(tree, etree._Element):
                with suppress(ValueError):  # XML cannot hold every name and character.
                    self._mutate_xml(tree, random)
            else:
                self._mutate_data(tree, random)
        if isinstance(tree, etree._Element):
            return etree.tostring(tree)
        if suffix != ".toml":
            return json.dumps(tree).encode()
        with suppress(TypeError, UnicodeError):  # Nor can TOML hold every value.
            return tomli_w.dumps(tree).encode()
        return _mutate_bytes(data, random)

    def _value(self, key: object, old: Any, random: Random) -> Any:
        chance = random.random()
        if str(key).startswith("on_") and chance < 0.8:
            return behaviour(random)
        if key in self._known and chance < 0.25:
            return copy.deepcopy(random.choice(list(self._known[str(key)].values())))
        if isinstance(old, str) and old.startswith('{"') and chance < 0.9:  # JSON inside text.
            return self.mutate(old.encode(errors="replace"), ".json", random).decode("latin-1")
        if isinstance(old, str) and len(old) > 4 and chance < 0.5:
            return _mutate_bytes(old.encode(errors="replace"), random).decode(errors="replace")
        pool = random.choice([NUMBERS, NUMBERS, NUMBERS, TEXTS, OTHERS, MEANINGS.split()])
        return copy.deepcopy(random.choice(pool))

    def _key(self, random: Random) -> str:
        return random.choice(random.choice([WORDS.split(), list(self._known), TEXTS]) or [""])

    def _mutate_data(self, tree: Any, random: Random) -> None:
        by_key: dict[object, list[tuple[Any, Any]]] = {}
        for owner, key in _slots(tree):  # Each field has an equal chance, however often it comes.
            by_key.setdefault(key if isinstance(key, str) else key < 2, []).append((owner, key))
        if not by_key:
            return
        owner, key = random.choice(random.choice(list(by_key.values())))
        chance = random.random()
        if chance < 0.65:
            owner[key] = self._value(key, owner[key], random)
        elif chance < 0.75:
            del owner[key]
        elif isinstance(owner, list):
            owner.append(copy.deepcopy(owner[key]))
        elif chance < 0.8:
            owner[self._key(random)] = owner.pop(key)
        else:
            owner[name] = self._value(name := self._key(random), None, random)

    def _mutate_xml(self, root: etree._Element, random: Random) -> None:
        elements = list(root.iter(etree.Element))
        tag = random.choice(sorted({each.tag for each in elements}))
        element = random.choice([each for each in elements if each.tag == tag])
        chance, names = random.random(), element.keys()
        if chance < 0.6:
            name = random.choice(names) if names and chance < 0.45 else self._key(random)
            element.set(name, str(self._value(name, element.get(name), random)))
        elif chance < 0.65 and names:
            del element.attrib[random.choice(names)]
        elif chance < 0.7:
            element.text = str(self._value(tag, element.text, random))
        elif chance < 0.75 and element is not root:
            element.getparent().remove(element)
        elif chance < 0.82:
            random.choice([*elements, *element.iterancestors()]).append(copy.deepcopy(element))
        else:
            word, kind = (
                random.choice(WORDS.split()),
                random.choice(["string", "float", "int", "bool"]),
            )
            value = str(self._value(word, None, random))
            properties = etree.SubElement(element, "properties")
            etree.SubElement(properties, "property", name=word, type=kind, value=value)


def _parsed(data: bytes, suffix: str) -> Any:
    with suppress(ValueError, etree.XMLSyntaxError):
        if suffix == ".toml":
            return tomllib.loads(data.decode())
        if data.startswith((b"<", b"{")):
            return etree.fromstring(data) if data.startswith(b"<") else json.loads(data)
    return None


def _slots(tree: Any) -> Iterator[tuple[Any, Any]]:
    """Each container with each of its keys; of a long list, the first few."""
    if isinstance(tree, dict | list):
        for key in tree if isinstance(tree, dict) else range(min(len(tree), 12)):
            yield tree, key
            yield from _slots(tree[key])


def _mutate_bytes(data: bytes, random: Random) -> bytes:
    changed = bytearray(data)
    for _ in range(random.choice([1, 1, 2, 4])):
        at, chance = random.randint(0, len(changed)), random.random()
        if chance < 0.35:
            changed[at : at + 1] = [random.randrange(256) if chance < 0.2 else random.randrange(9)]
        elif chance < 0.6:
            form = random.choice(["<H", ">H", "<I", ">I"])
            size = struct.calcsize(form)
            number = random.choice([0, 1, 256, -1, 2 ** (8 * size - 1), 2 ** (8 * size - 1) - 1])
            changed[at : at + size] = struct.pack(form, number % 256**size)
        elif chance < 0.7:
            del changed[at : at + random.choice([1, 4, len(changed)])]
        elif chance < 0.8:
            changed[at:at] = changed[at : at + random.randint(1, 16)] * random.choice([1, 2, 200])
        else:
            pool = random.choice([NUMBERS, TEXTS, ",;\t\n\r\"'[]{}<>=-"])
            changed[at:at] = str(random.choice(pool)).encode(errors="surrogatepass")
    return bytes(changed)
