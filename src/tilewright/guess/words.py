"""What the words inside a name suggest. These are ordinary words of level design, in a few
languages; none belongs to one game."""

import re
import unicodedata
from enum import Flag, auto
from functools import lru_cache


class Sense(Flag):
    """What a word suggests of the thing that it names."""

    NONE = 0
    COLLIDER = auto()
    """It exists to block."""
    WALL = auto()
    OBSTACLE = auto()
    """A thing that one walks round, seen from above."""
    GROUND = auto()
    """It is stood on: solid from the side, and open from above."""
    MAIN = auto()
    """It is the level itself, as against its backdrop."""
    BACKDROP = auto()
    FRONT = auto()
    ROOF = auto()
    OPEN = auto()
    """It is walked through."""
    WATER = auto()
    ONE_WAY = auto()
    PLATFORM = auto()
    LADDER = auto()
    HAZARD = auto()
    ITEM = auto()
    CREATURE = auto()
    PLAYER = auto()
    START = auto()
    SPAWN = auto()
    DOOR = auto()
    END = auto()
    ZONE = auto()
    SIDE_VIEW = auto()
    TOP_DOWN = auto()


# A word matches with or without a plural ending. One that ends in * matches as a beginning.
_VOCABULARY = {
    Sense.COLLIDER: """col coll collis* collid* colis* colid* kollis* koliz* solid* block blocked
        blocker blocking obstacle obstac* obstruct* barrier hindernis* impass* unpass* unwalk*
        hitbox bloq* bound boundary physic""",
    Sense.WALL: "wall mur muro pared parede wand mauer border",
    Sense.OBSTACLE: """fence hedge building house tree rock boulder cliff mountain furniture pillar
        crate arbre maison arbol casa""",
    Sense.GROUND: """ground terrain terreno floor land sol suelo piso chao boden dirt earth soil
        grass stone brick sand snow ice island platform plateforme plataforma ledge slope ramp""",
    Sense.MAIN: "main level world map base stage mid middle midground middleground static",
    Sense.BACKDROP: """back background* backdrop bg bgd bkg behind far sky cloud parallax deco*
        detail scenery ornament shadow light fond fondo fundo hintergrund wallpaper plant flower
        bush foliage prop""",
    Sense.FRONT: "front fore foreground fg fgd overlay",
    Sense.ROOF: "roof rooftop canopy treetop overhead toit techo dach",
    Sense.OPEN: "air empty none void walkable passable fake secret hidden",
    Sense.WATER: "water liquid",
    Sense.ONE_WAY: "oneway semisolid jumpthrough jumpthru passthrough dropthrough",
    Sense.PLATFORM: "platform plateforme plataforma",
    Sense.LADDER: "ladder climbable echelle leiter",
    Sense.HAZARD: "spike lava acid hazard danger* trap death deadly kill* damage hurt saw pit",
    Sense.ITEM: "coin gem item pickup collect* key chest fruit star heart powerup potion torch",
    Sense.CREATURE: "enemy enem* ennemi* monster mob npc boss foe creature",
    Sense.PLAYER: "player hero protagonist avatar joueur jugador jogador spieler",
    Sense.START: "start* begin* initial entrance entry depart debut inicio",
    Sense.SPAWN: "spawn* respawn arrival checkpoint",
    Sense.DOOR: "door gate portal porte puerta",
    Sense.END: "end exit goal finish target path limit",
    Sense.ZONE: "camera cam trigger sensor event sound music view screen room",
    Sense.SIDE_VIEW: """jump* gravity ladder slope platform* plateforme plataforma oneway spike
        spring trampoline parallax sky ceiling checkpoint sidescroll* saw""",
    Sense.TOP_DOWN: """roof road path street carpet rug furniture fringe overworld topdown rpg town
        village encounter walkable""",
}
# Words that say what kind of record a thing is, or which one, and nothing of what it does.
_FILLERS = frozenset(
    """layer tile object obj entity group area zone box rect rectangle shape poly polygon line point
    pos position location marker is can has of the de top bottom left right upper lower inner outer
    front back side corner invisible a b c h v x y""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(["no", "non", "not", "without"])
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LONGEST_NAME = 200
_SHORTEST_PART = 4  # Letters, for a word to be looked for inside a longer one.

_WHOLE: dict[str, Sense] = {}
for _sense, _listed in _VOCABULARY.items():
    for _word in _listed.split():
        _WHOLE[_word] = _WHOLE.get(_word, Sense.NONE) | _sense
_STEMS = {word[:-1]: sense for word, sense in _WHOLE.items() if word.endswith("*")}


@lru_cache(maxsize=4096)
def words_in(name: str) -> tuple[str, ...]:
    """`"playerSpawn_2"` and `"playerspawn"` both give "player" and "spawn"."""
    plain = unicodedata.normalize("NFKD", name[:_LONGEST_NAME]).encode("ascii", "ignore").decode()
    words: list[str] = []
    for word in map(str.lower, _WORD.findall(plain)):
        if words and _forms(words[-1] + word) & _WHOLE.keys():  # "one way", "back ground"
            words[-1] += word
        else:
            words += _parts(word)
    return tuple(words)


def sense_of_word(word: str) -> Sense:
    sense = Sense.NONE
    for form in _forms(word):
        sense |= _WHOLE.get(form, Sense.NONE)
    return sense or next((each for stem, each in _STEMS.items() if word.startswith(stem)), sense)


@lru_cache(maxsize=4096)
def sense_of(*names: str) -> Sense:
    """All that some names suggest.

    Only a name's last word makes it a wall, ground or an obstacle: a "wall torch" is a torch.
    """
    sense = Sense.NONE
    for words in map(words_in, names):
        head = next((word for word in reversed(words) if not _forms(word) & _FILLERS), "")
        for before, word in zip(("", *words), words, strict=False):
            own = sense_of_word(word)
            if before in _NEGATIONS:
                blocks = own & (Sense.COLLIDER | Sense.WALL)
                own = Sense.OPEN if blocks else Sense.COLLIDER if "walk" in word else Sense.NONE
            elif word != head:
                own &= ~(Sense.WALL | Sense.OBSTACLE | Sense.GROUND)
            sense |= own
    return sense


def _forms(word: str) -> set[str]:
    return {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}


def _parts(word: str) -> list[str]:
    """A word that is two known ones run together, as those two."""
    if not _forms(word) & _WHOLE.keys():
        for at in range(2, len(word) - 2):
            parts = [word[:at], word[at:]]
            known = [_forms(each) & (_WHOLE.keys() | _FILLERS | _NEGATIONS) for each in parts]
            if (known[0] and max(map(len, parts)) >= _SHORTEST_PART) and (
                known[1] or sense_of_word(parts[1]) or parts[1] == "walk"
            ):
                return parts
    return [word]
