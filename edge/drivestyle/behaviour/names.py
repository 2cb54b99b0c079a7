"""The public names of the score's causes and of the harsh events, with their places in the fields."""

from .layout import (
    BY_ACCELERATION,
    BY_BRAKING,
    BY_CORNERING,
    BY_FOLLOWING,
    BY_OTHER,
    BY_SPEED,
    BY_WEAVING,
    HARSH_ACCELERATION,
    HARSH_BRAKING,
    HARSH_CORNERING,
    HARSH_FOLLOWING,
)

SCORE_CAUSES = {
    "acceleration": BY_ACCELERATION,
    "braking": BY_BRAKING,
    "close_following": BY_FOLLOWING,
    "speed": BY_SPEED,
    "cornering": BY_CORNERING,
    "weaving": BY_WEAVING,
    "other": BY_OTHER,
}
EVENT_KINDS = {
    "acceleration": HARSH_ACCELERATION,
    "braking": HARSH_BRAKING,
    "cornering": HARSH_CORNERING,
    "close_following": HARSH_FOLLOWING,
}
