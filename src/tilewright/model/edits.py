"""A count of edits, for the modules that do not follow notices yet."""


class _Counts:
    all = words = 0

    def note_words(self) -> None:
        self.all += 1
        self.words += 1


counts = _Counts()
