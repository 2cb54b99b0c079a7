"""MCAM: a scene as a word. Each feature is cut into a few values, and the word numbers their combination.

Motion is speed, acceleration, signal and lane offset. Context is the paper's six obstacle blocks: two in
front, and four at the sides.
"""

from ..arithmetic.port import Ints, hot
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
    SCENE_LATERAL_ACCELERATION,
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
    ABSENT,
    ACCELERATION,
    ACCELERATION_BANDS,
    ACCELERATION_EDGES,
    ACCELERATION_ROW,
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
    OF_ACCELERATION,
    OF_FRONT,
    OF_LANE,
    OF_SIDES,
    OF_SIGNAL,
    ORDERED,
    RIGHT_CHANGE,
    RIGHT_OF_CENTRE,
    RIGHT_TURN,
    SAW_LANE,
    SAW_LATERAL,
    SAW_LEAD,
    SAW_SENSOR,
    SAW_SIDES,
    SAW_TURN,
    SIDE_ROW,
    SIDE_VALUES,
    SIGNAL_ROW,
    SIGNAL_VALUES,
    SLOPE_TICKS,
    SPEED_BAND,
    SPEED_EDGES,
    STRAIGHT,
    TOP_SPEED,
    TRUSTS_SENSOR,
    WORD,
    WORD_ACCELERATION,
    WORD_SPEED,
)
from .slope import speed_slope, take_speed
from .symbols import word_row

MOVING_SPEED = 200  # 0.01 km/h
TURNING_SPEED = 4000  # a lamp at a lower speed means a turn, unless the vehicle is on its way out of the lane
PROMPT_TICKS = 15  # the longest lag of the acceleration that is shown, and that events go by
BURST_MM_S2 = 500  # by no more than this do the two accelerations differ through noise
USUAL_LANE_MM = 3500
CENTRE_PARTS = 7  # the centre of a lane reaches this part of its width to either side

NEAREST_FRONT = 1  # the front's value for the shortest band of headway; the longer ones follow
BOTH_AHEAD, CLOSE_AHEAD, FAR_AHEAD, NONE_AHEAD = range(1, 5)  # the front's values as obstacle blocks
NO_SIDE_TRAFFIC = 1  # the sides' value with four empty blocks; each occupied block adds its bit
CLOSE_LEFT_BIT, CLOSE_RIGHT_BIT, FAR_LEFT_BIT, FAR_RIGHT_BIT = 1, 2, 4, 8


@hot
def band_of(behaviour: Ints, edges: int, value: int) -> int:
    """How many of the edges in the field `edges` the value reaches."""
    band = 0
    while value >= behaviour[edges + band]:
        band += 1
    return band


def headway_ms(state: Ints) -> int:
    """The time to the vehicle ahead, or CLEAR, or UNKNOWN."""
    lead = state[SCENE_LEAD]
    if lead == UNKNOWN or lead == CLEAR:  # noqa: SIM109
        return lead
    return lead * 360 // state[SCENE_SPEED] if state[SCENE_SPEED] > 0 else CLEAR


def front_value(state: Ints, behaviour: Ints) -> int:
    """The band of headway or, for a model without such bands, the paper's two front blocks."""
    lead, blocks = state[SCENE_LEAD], state[SCENE_OBSTACLES]
    if behaviour[HEADWAY_EDGES] != NO_EDGE:
        if lead == UNKNOWN:
            return ABSENT
        return NEAREST_FRONT + band_of(behaviour, HEADWAY_EDGES, headway_ms(state))
    if blocks == UNKNOWN:
        if lead == UNKNOWN:
            return ABSENT
        blocks = 0 if lead > FAR_MM else CLOSE_FRONT if lead <= CLOSE_MM else FAR_FRONT
    if blocks & CLOSE_FRONT:
        return BOTH_AHEAD if blocks & FAR_FRONT else CLOSE_AHEAD
    return FAR_AHEAD if blocks & FAR_FRONT else NONE_AHEAD


def side_value(blocks: int) -> int:
    """Which of the four side blocks hold a vehicle."""
    if blocks == UNKNOWN:
        return ABSENT
    return (
        NO_SIDE_TRAFFIC
        + (CLOSE_LEFT_BIT if blocks & CLOSE_LEFT else 0)
        + (CLOSE_RIGHT_BIT if blocks & CLOSE_RIGHT else 0)
        + (FAR_LEFT_BIT if blocks & FAR_LEFT else 0)
        + (FAR_RIGHT_BIT if blocks & FAR_RIGHT else 0)
    )


def lane_value(offset: int, width: int) -> int:
    """Where in its lane the vehicle is. Both are in mm."""
    if offset == UNKNOWN:
        return ABSENT
    reach = (USUAL_LANE_MM if width == UNKNOWN else width) // CENTRE_PARTS
    return LEFT_OF_CENTRE if offset > reach else RIGHT_OF_CENTRE if offset < -reach else CENTRED


def signal_value(turn: int, speed: int, lane: int) -> int:
    """What the turn signal announces, given the speed and the lane's value."""
    if turn == UNKNOWN:
        return ABSENT
    if turn == NO_TURN:
        return STRAIGHT
    if turn == TURN_LEFT:
        return LEFT_CHANGE if speed >= TURNING_SPEED or lane == LEFT_OF_CENTRE else LEFT_TURN
    return RIGHT_CHANGE if speed >= TURNING_SPEED or lane == RIGHT_OF_CENTRE else RIGHT_TURN


def signals_of(state: Ints) -> int:
    """Which signals beside speed the scene has, as the bits of SIGNALS_SEEN."""
    return (
        (0 if state[SCENE_LEAD] == UNKNOWN else SAW_LEAD)
        | (0 if state[SCENE_OBSTACLES] == UNKNOWN else SAW_SIDES)
        | (0 if state[SCENE_TURN] == UNKNOWN else SAW_TURN)
        | (0 if state[SCENE_LANE_OFFSET] == UNKNOWN else SAW_LANE)
        | (0 if state[SCENE_LATERAL_ACCELERATION] == UNKNOWN else SAW_LATERAL)
        | (0 if state[SCENE_ACCELERATION] == UNKNOWN else SAW_SENSOR)
    )


def can_be_judged(state: Ints) -> bool:
    """Whether the driver is in charge of the speed, and it is read often enough."""
    readable = state[SCENE_SPEED] != UNKNOWN and state[SCENE_SPEED_PERIOD] <= SLOW_MS
    return readable and state[SCENE_CRUISE] != 1


def form_word(state: Ints, behaviour: Ints) -> None:
    """Set ACCELERATION and WORD and, if there is a word, what it was made from and each `word_row`."""
    speed, period_ms = state[SCENE_SPEED], state[SCENE_SPEED_PERIOD]
    take_speed(behaviour, speed if period_ms <= SLOW_MS else UNKNOWN, period_ms)
    lag = behaviour[SLOPE_TICKS]
    acceleration = speed_slope(behaviour, lag, period_ms)
    prompt = acceleration if lag <= PROMPT_TICKS else speed_slope(behaviour, PROMPT_TICKS, period_ms)
    behaviour[ACCELERATION] = UNKNOWN if period_ms == UNKNOWN else prompt  # one reading has no slope
    behaviour[WORD] = UNKNOWN
    if behaviour[TRUSTS_SENSOR] and state[SCENE_ACCELERATION] != UNKNOWN:
        acceleration = state[SCENE_ACCELERATION]
    if acceleration == UNKNOWN or not can_be_judged(state):
        return
    if behaviour[ORDERED]:
        # Slowing is judged at the speed that it began from. Otherwise a harder stop, which is over sooner,
        # would leave fewer words.
        if acceleration < 0:
            speed -= acceleration * lag * 9 // 250
        # A long lag would lose a short burst.
        if prompt != UNKNOWN and abs(prompt) - BURST_MM_S2 > abs(acceleration):
            acceleration = prompt - BURST_MM_S2 if prompt > 0 else prompt + BURST_MM_S2
    if speed < MOVING_SPEED or speed > behaviour[TOP_SPEED]:
        return
    behaviour[WORD_SPEED] = speed
    behaviour[WORD_ACCELERATION] = acceleration
    band = band_of(behaviour, ACCELERATION_EDGES, acceleration)
    front = front_value(state, behaviour)
    sides = side_value(state[SCENE_OBSTACLES])
    lane = lane_value(state[SCENE_LANE_OFFSET], state[SCENE_LANE_WIDTH])
    signal = signal_value(state[SCENE_TURN], speed, lane)
    behaviour[SPEED_BAND] = band_of(behaviour, SPEED_EDGES, speed)
    behaviour[word_row(OF_ACCELERATION)] = ACCELERATION_ROW + band
    behaviour[word_row(OF_FRONT)] = FRONT_ROW + front
    behaviour[word_row(OF_SIDES)] = SIDE_ROW + sides
    behaviour[word_row(OF_SIGNAL)] = SIGNAL_ROW + signal
    behaviour[word_row(OF_LANE)] = LANE_ROW + lane
    # The features are the digits of the word, each in its own base.
    word = (behaviour[SPEED_BAND] * ACCELERATION_BANDS + band) * FRONT_VALUES + front
    behaviour[WORD] = ((word * SIDE_VALUES + sides) * SIGNAL_VALUES + signal) * LANE_VALUES + lane
