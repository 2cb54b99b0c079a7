"""A scene as a word: speed, acceleration, front, sides, signal and lane, each cut into a few values."""

from ..arithmetic.port import Ints
from ..sensing.radar import CLOSE_MM, FAR_MM
from ..sensing.sampled import (
    CLEAR,
    CLOSE_FRONT,
    CLOSE_LEFT,
    CLOSE_RIGHT,
    FAR_FRONT,
    FAR_LEFT,
    FAR_RIGHT,
    NO_TURN,
    SCENE_ACCELERATION,
    SCENE_CRUISE,
    SCENE_LANE_OFFSET,
    SCENE_LANE_WIDTH,
    SCENE_LEAD,
    SCENE_OBSTACLES,
    SCENE_SPEED,
    SCENE_SPEED_PERIOD,
    SCENE_TURN,
    SLOW_MS,
    TURN_LEFT,
    UNKNOWN,
)
from .layout import (
    ACCELERATION,
    ACCELERATION_BANDS,
    ACCELERATION_EDGES,
    CENTRED,
    FRONT_ROW,
    FRONT_VALUES,
    HEADWAY_EDGES,
    LANE_ROW,
    LANE_VALUES,
    LEFT_CHANGE,
    LEFT_OF_CENTRE,
    LEFT_TURN,
    NO_EDGE,
    RIGHT_OF_CENTRE,
    SIDE_ROW,
    SIDE_VALUES,
    SIGNAL_ROW,
    SIGNAL_VALUES,
    SPEED_BAND,
    SPEED_EDGES,
    STRAIGHT,
    TOP_SPEED,
    TRUSTS_SENSOR,
    WORD,
    WORD_ROWS,
)
from .slope import speed_slope

MOVING_SPEED = 200  # 0.01 km/h
TURNING_SPEED = 4000  # a lamp at a lower speed means a turn, unless the vehicle is on its way out of the lane
USUAL_LANE_MM = 3500
CENTRE_PARTS = 7  # the centre of a lane reaches this part of its width to either side


def band_of(scoring: Ints, edges: int, value: int) -> int:
    band = 0
    while value >= scoring[edges + band]:
        band += 1
    return band


def headway_ms(state: Ints) -> int:
    """The time to the vehicle ahead, or CLEAR, or UNKNOWN. Only for a vehicle that moves."""
    lead = state[SCENE_LEAD]
    if lead == UNKNOWN or lead == CLEAR:  # noqa: SIM109
        return lead
    return lead * 360 // state[SCENE_SPEED]


def front_value(state: Ints, scoring: Ints) -> int:
    lead, blocks = state[SCENE_LEAD], state[SCENE_OBSTACLES]
    if scoring[HEADWAY_EDGES] != NO_EDGE:
        return 0 if lead == UNKNOWN else 1 + band_of(scoring, HEADWAY_EDGES, headway_ms(state))
    if blocks == UNKNOWN:
        if lead == UNKNOWN:
            return 0
        blocks = 0 if lead > FAR_MM else CLOSE_FRONT if lead <= CLOSE_MM else FAR_FRONT
    # As with headway, the most crowded value comes first and the clear road last.
    return (1 if blocks & CLOSE_FRONT else 3) + (0 if blocks & FAR_FRONT else 1)


def side_value(blocks: int) -> int:
    """One more than the four side blocks as bits: close left, close right, far left, far right."""
    if blocks == UNKNOWN:
        return 0
    return 1 + (blocks & CLOSE_LEFT | (blocks & (CLOSE_RIGHT | FAR_LEFT)) >> 1 | (blocks & FAR_RIGHT) >> 2)


def lane_value(offset: int, width: int) -> int:
    if offset == UNKNOWN:
        return 0
    reach = (USUAL_LANE_MM if width == UNKNOWN else width) // CENTRE_PARTS
    return LEFT_OF_CENTRE if offset > reach else RIGHT_OF_CENTRE if offset < -reach else CENTRED


def signal_value(turn: int, speed: int, lane: int) -> int:
    if turn == UNKNOWN:
        return 0
    if turn == NO_TURN:
        return STRAIGHT
    leaving = lane == (LEFT_OF_CENTRE if turn == TURN_LEFT else RIGHT_OF_CENTRE)
    return (LEFT_CHANGE if speed >= TURNING_SPEED or leaving else LEFT_TURN) + turn - TURN_LEFT


def can_be_judged(state: Ints) -> bool:
    """Whether the driver is in charge of the speed, and it is read often enough."""
    readable = state[SCENE_SPEED] != UNKNOWN and state[SCENE_SPEED_PERIOD] <= SLOW_MS
    return readable and state[SCENE_CRUISE] != 1


def form_word(state: Ints, scoring: Ints) -> None:
    """Set ACCELERATION and WORD and, if there is a word, where its factors are."""
    speed, period_ms = state[SCENE_SPEED], state[SCENE_SPEED_PERIOD]
    acceleration = speed_slope(scoring, speed if period_ms <= SLOW_MS else UNKNOWN, period_ms)
    scoring[ACCELERATION] = UNKNOWN if period_ms == UNKNOWN else acceleration  # one reading has no slope
    scoring[WORD] = UNKNOWN
    if scoring[TRUSTS_SENSOR] and state[SCENE_ACCELERATION] != UNKNOWN:
        acceleration = state[SCENE_ACCELERATION]
    if (
        acceleration == UNKNOWN
        or speed < MOVING_SPEED
        or speed > scoring[TOP_SPEED]
        or not can_be_judged(state)
    ):
        return
    band = band_of(scoring, ACCELERATION_EDGES, acceleration)
    front = front_value(state, scoring)
    sides = side_value(state[SCENE_OBSTACLES])
    lane = lane_value(state[SCENE_LANE_OFFSET], state[SCENE_LANE_WIDTH])
    signal = signal_value(state[SCENE_TURN], speed, lane)
    scoring[SPEED_BAND] = band_of(scoring, SPEED_EDGES, speed)
    scoring[WORD_ROWS] = band
    scoring[WORD_ROWS + 1] = FRONT_ROW + front
    scoring[WORD_ROWS + 2] = SIDE_ROW + sides
    scoring[WORD_ROWS + 3] = SIGNAL_ROW + signal
    scoring[WORD_ROWS + 4] = LANE_ROW + lane
    word = (scoring[SPEED_BAND] * ACCELERATION_BANDS + band) * FRONT_VALUES + front
    scoring[WORD] = ((word * SIDE_VALUES + sides) * SIGNAL_VALUES + signal) * LANE_VALUES + lane
