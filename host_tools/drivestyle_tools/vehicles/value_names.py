"""What the names in a DBC's value tables, and the words in a table's cells, stand for."""

import re
from collections.abc import Mapping

from drivestyle.sensing.sampled import MAX_GEAR, NO_TURN, TURN_LEFT, TURN_RIGHT

Words = Mapping[str, int | None]  # None is "not available"
REVERSE, NEUTRAL = -1, 0

# A word starts after a separator or at a capital, and does not count after "no" or "not".
_WORD = r"(?:(?<![a-zA-Z])|(?<=[a-z])(?=[A-Z]))(?i:(?<!no)(?<!not)(?<!no[ _-])(?<!not[ _-])(?:{}))"
_FAULTS = r"sna|n/a|(un|not[ _-]?)avail|error|fault|fail|fehler|not[ _-]?support|nicht[ _-]?ver"
FAULTY = re.compile(_WORD.format(_FAULTS))
_NO_READING = (
    r"invalid|not[ _-]?(valid|used|defined|allowed)|unused|init|unknown|undefined|reserved|no[ _-]?data"
    r"|ung(ue|ü)ltig|nicht[ _-]?definiert|no[ _-]?gear|kein[ _-]?gang"
)
NAMES_NO_READING = re.compile(_WORD.format(f"{_FAULTS}|{_NO_READING}"))
SOUND = re.compile(r"^\W*(ok|good|normal|g(ue|.)ltig|not?[ _-]?(fault|error|fail))", re.IGNORECASE)
NO_VEHICLE = re.compile(r"no[ _-]?(target|object|vehicle|lead)|not[ _-]?detected", re.IGNORECASE)

_ON = "1 on true yes active pressed depressed pushed engaged applied applying actuated activated"
_ON += " braking lit valid ja ein aktiv betaetigt getreten"
_OFF = "0 off false no not non inactive deactivated released unpressed unapplied disengaged standby"
_OFF += " nein nicht kein keine aus inaktiv unbetaetigt"
FLAG_WORDS: Words = dict.fromkeys(_ON.split(), 1) | dict.fromkeys(_OFF.split(), 0)
TURN_WORDS: Words = {
    **dict.fromkeys(["none", "off", "idle", "neutral", "no", "hazard", "hazards", "both"], NO_TURN),
    **dict.fromkeys(["left", "l"], TURN_LEFT),
    **dict.fromkeys(["right", "r"], TURN_RIGHT),
}
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_LEVER_POSITIONS = ["d", "drive", "s", "sport", "m", "manual", "l", "low", "b", "shifting"]  # tell no gear
GEAR_WORDS: Words = {
    **dict.fromkeys(["-1", "r", "rev", "reverse", "rueckwaerts", "rueckwaertsgang"], REVERSE),
    **dict.fromkeys(["n", "neutral", "p", "park", "parking", "leerlauf"], NEUTRAL),
    **dict.fromkeys(_LEVER_POSITIONS),
    **{str(gear): gear for gear in range(MAX_GEAR + 1)},
    **{word: gear for gear, word in enumerate(_ORDINALS, 1)},
}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def meaning_of(name: str, words: Words) -> int | None:
    """The state that a name such as `_3rd_Gear` or `Driver_Not_Braking` stands for. KeyError if in doubt."""
    spaced = name.translate(_UMLAUTS).replace("-1", " -1")
    parts = [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|-?\d+", spaced)]
    if " ".join(parts) in words:
        return words[" ".join(parts)]
    if NAMES_NO_READING.search(name):
        return None
    meanings = {words[part] for part in parts if part in words}
    if words is GEAR_WORDS and len(meanings) > 1:
        meanings = {REVERSE} if REVERSE in meanings else meanings - {None}  # "Reverse 2", "D3"
    elif words is FLAG_WORDS and 0 in meanings:
        meanings = {0}  # "not pressed"
    if len(meanings) != 1:
        raise KeyError(name)
    return meanings.pop()
