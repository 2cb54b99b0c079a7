"""The named fields of the `coach` buffer. All are integers, so every build gives the same answers.

Speeds are in 0.01 km/h and accelerations in mm/s². A power is per kilogram of vehicle, in 0.01 W/kg.
"""

NO_HINT, LEAVE_ROOM, EASE_OFF, SHIFT_UP, LIFT_OFF, SLOW_DOWN, SWITCH_OFF = range(7)
IDLING, BRAKING, SPEEDING, REVVING, FUEL_CAUSES = range(5)

# The terms x of a fuel model. The model of motion has the first seven, and that of the engine has all.
BASE, INERTIA, ROLLING, DRAG, BRAKED, RIPPLE, HARD, RPM_SQUARED, DRIVEN_RPM, TERMS = range(10)
MOTION_TERMS = RPM_SQUARED
FUEL_TERM = TERMS  # y follows the terms, so that one loop sums them all

# What a fuel model has learnt.
BLOCKS = 0  # how many the sums hold
COEFFICIENTS = 1
PRODUCTS = COEFFICIENTS + TERMS  # the sums of x x' and of y x, as a lower triangle with y last
MODEL_SIZE = PRODUCTS + TERMS * (TERMS + 3) // 2

# What each second gives.
ECONOMY, HINT, COACH_OUTPUTS = range(3)  # the gauge is per 10,000, and 10,000 is best

# What the trip gives. Shares are per 10,000 of its fuel, and UNKNOWN until a second has been judged.
COACH_TRIP = COACH_OUTPUTS
TRIP_AVOIDABLE, TRIP_ADVICE, TRIP_ADVICE_SHARE, TRIP_CAUSES = range(COACH_TRIP, COACH_TRIP + 4)
TRIP_AVOIDABLE_CAUSES = TRIP_CAUSES + FUEL_CAUSES
(
    TRIP_ESTIMATE,  # ml or Wh of the seconds without a reading; UNKNOWN until the vehicle is learnt
    TRIP_JUDGED_S,
    TRIP_MEASURED_S,  # of those, the seconds with a fuel reading
    COACH_TRIP_END,
) = range(TRIP_AVOIDABLE_CAUSES + FUEL_CAUSES, TRIP_AVOIDABLE_CAUSES + FUEL_CAUSES + 4)

# Working state, all zero at the start of a trip.
(
    TURN,  # counts the seconds between renewals of the shares
    ESTIMATE_PARTS,  # 3,600 make one
    FOLLOWS,  # 1 while SMOOTH_SPEED follows the readings
    SMOOTH_SPEED,
    LAST_READING,
    READING_CHANGE,  # in this second
    HELD_S,  # since the reading last changed
    LAST_HELD_S,  # how long the reading before it was held
    JUMPS,  # large changes in a row, each after a long hold
    SMOOTH_ACCELERATION,
    WHEEL_POWER,  # negative while braking
    STOOD_S,
    IDLED_S,  # in this stop
    PEAK_SPEED,  # since the last stop
    BRAKE_S,  # counts down after the brake is let go
    SPARE_RPM,  # above a good driver's
    LAST_LEAD,
    CLOSING_S,
    WANTED,  # the hint whose cause is present
    WANTED_S,
    SHOWN_S,  # left for the hint that is shown
    ECONOMY_REST_S,  # until another hint on economy may be given
    ROOM_REST_S,
    LAST_HINT,
    REPEATS,
    X,  # this second's terms, and y
) = range(COACH_TRIP_END, COACH_TRIP_END + 26)
COUNTDOWNS, COUNTDOWNS_END = SHOWN_S, LAST_HINT
# The block that each model is gathering: its seconds, then the sums of x and y.
BLOCK_SIZE = 1 + TERMS + 1
OPEN_BLOCKS = X + TERMS + 1
# The trip's sums. Idling and USED are fuel, in FUEL_UNIT; the others are power.
SUMS = OPEN_BLOCKS + 2 * BLOCK_SIZE
USED, TERM_SUMS = SUMS, SUMS + 1
CAUSE_SUMS = TERM_SUMS + MOTION_TERMS
AVOIDABLE_SUMS = CAUSE_SUMS + FUEL_CAUSES
SUMS_END = AVOIDABLE_SUMS + FUEL_CAUSES

# The settings of the vehicle and its class.
(
    FUEL_UNIT,  # ml/h or watts in one unit of y
    HAS_ENGINE,
    DRIVER_SHIFTS,  # 1 where the profile says that the gearbox is manual
    ROLLING_RESISTANCE,  # mm/s²
    DRAG_AT_100_KPH,  # mm/s²
    BASE_LOAD,  # the power that would cost as much as standing still does
    FRICTION,  # the power that 1,000 rpm more cost, at 2,000 rpm
    EASY_RPM,  # usual with no load
    RPM_PER_POWER,  # usual for each W/kg
    RPM_MARGIN,  # a good driver stays within this of the usual
    USUAL_FROM_REST,  # acceleration
    EASY_SPEED,  # drag beyond it counts as the cause "speed"
    GOOD_SPEED,  # a good driver's on a motorway
    HINT_SPEED,
    CLASS_COEFFICIENTS,  # of each model
) = range(SUMS_END, SUMS_END + 15)

# Kept from trip to trip.
COACH_LEARNT = CLASS_COEFFICIENTS + 2 * TERMS
(
    TOP_RATIO,  # rpm at 100 km/h in top gear
    ENGINE_OFF_SCORE,  # rises while the vehicle moves with its engine off, as a hybrid does
    MODELS,
) = range(COACH_LEARNT, COACH_LEARNT + 3)
OF_MOTION, OF_ENGINE = range(2)
COACH_SIZE = MODELS + 2 * MODEL_SIZE
