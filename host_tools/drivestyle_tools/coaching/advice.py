"""Advice: what a cause cost beyond a good driver's, and what to do about it."""

from typing import Any

LEAST_AMOUNT = 0.005  # less would print as 0.00

# What cost the fuel, and what would save it.
_SENTENCES = {
    "idling": ("Needless idling", "Switch off when you wait for more than a minute or two."),
    "braking": ("Braking late", "Lift off sooner before stops and slower traffic."),
    "speed": ("High speed", "Cruise more slowly: drag rises with the square of speed."),
    "revs": ("High revs", "Shift up sooner; in an automatic, select D or Eco and press the pedal less."),
}
_ELECTRIC_SENTENCES = _SENTENCES | {
    "idling": ("Long waits", "Switch off, or turn the heating and cooling down, while you wait."),
    "braking": ("Braking late", "Lift off sooner: the battery wins back only part of it."),
}


def piece_of_advice(cause: str, share: float, used: float | None, electric: bool) -> dict[str, Any]:
    """`share` is the avoidable part of the trip's `used` litres or kWh, which may be unknown."""
    habit, remedy = (_ELECTRIC_SENTENCES if electric else _SENTENCES)[cause]
    supply, unit = ("energy", "kWh") if electric else ("fuel", "L")
    percent = f"{100 * share:.0f} %"
    amounts = {}
    if used is None or used <= 0:
        cost = f"an estimated {percent} of the {supply}"
    else:
        amount = amounts[f"{supply}_{unit.lower()}"] = round(share * used, 6)
        cost = f"about {amount:.{2 if amount < 1 else 1}f} {unit} ({percent})"
        if amount < LEAST_AMOUNT:
            cost = f"about {percent} of the {supply}"
    return {"cause": cause, "text": f"{habit} cost {cost}. {remedy}", "share": share, **amounts}
