"""The ways in which a save is refused. `SaveSlots` turns them into the public errors."""


class Unsavable(Exception):
    """A value could not come back as it is. The text names it."""


class Damaged(Exception):
    """The file is not as any save is written."""


class NoLongerFits(Exception):
    """The maps, or the game's classes, have lost something that the save needs."""


class OtherLand(NoLongerFits):
    """An endless map's `fill` does not make what it made when the game was saved."""
