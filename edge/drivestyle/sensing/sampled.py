"""What sensing hands to the later stages: the scene and the sample, which are the first fields of `state`."""

UNKNOWN = -(1 << 29)  # any field, anywhere in the core, that has no trustworthy value
CLEAR = 1 << 28  # a distance to the vehicle ahead, when the sensor works and sees none
WHOLE_SHARE = 10_000  # shares and probabilities are given in parts of this

# The scene: the latest readings, renewed every 100 ms.
(
    SCENE_SPEED,  # 0.01 km/h, 0 to 40,000
    SCENE_ACCELERATION,  # mm/s², within +-20,000, from a sensor only
    SCENE_CRUISE,  # 0 or 1
    SCENE_TURN,  # a turn signal below; a flashing lamp counts as lit
    SCENE_LANE_OFFSET,  # mm from the lane's centre, positive left, within +-10,000
    SCENE_LANE_WIDTH,  # mm, 1,500 to 10,000
    SCENE_LEAD,  # mm to the vehicle ahead, 0 to 500,000, or CLEAR
    SCENE_OBSTACLES,  # the obstacle blocks below, as bits
    SCENE_SPEED_PERIOD,  # ms between speed readings
    SCENE_LATERAL_ACCELERATION,  # mm/s², positive left, within +-20,000; from a sensor or the yaw rate
    SCENE_END,
) = range(11)

NO_TURN, TURN_LEFT, TURN_RIGHT = range(3)

# The obstacle blocks: six parts of the road ahead, in which the radar may see something.
CLOSE_LEFT, CLOSE_FRONT, CLOSE_RIGHT = 1, 2, 4
FAR_SHIFT = 3
FAR_LEFT, FAR_FRONT, FAR_RIGHT = CLOSE_LEFT << FAR_SHIFT, CLOSE_FRONT << FAR_SHIFT, CLOSE_RIGHT << FAR_SHIFT

# The sample: means over the last second, renewed every second.
(
    SAMPLE_FUEL,  # ml/h, or battery watts, within +-1,000,000
    SAMPLE_SPEED,
    SAMPLE_PEDAL,  # 0.01 % of travel beyond rest, 0 to 10,000
    SAMPLE_GEAR,  # the latest: -1 reverse, 0 neutral, up to MAX_GEAR
    SAMPLE_CRUISE,  # the latest
    SAMPLE_SLOW,  # 1 where speed is read too seldom to learn from or to forecast, else 0
    SAMPLE_END,
) = range(SCENE_END, SCENE_END + 7)

MAX_GEAR = 18
SLOW_MS = 2200  # speed that is read less often tells no acceleration
