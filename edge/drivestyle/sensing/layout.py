"""The named fields of `table`, which describes a vehicle, and of `state`, which follows a trip."""

from .sampled import SAMPLE_END

TICK_MS = 100
TICKS_PER_SECOND = 10
TRIP_GAP_TICKS = 1800
MAX_TRIP_TICKS = 1000 * 36_000  # keeps every total within 31 bits
MAX_FUEL = 1_000_000  # ml/h, or watts of either sign

# The record of one signal.
(
    CURRENT,  # VALUE while it can be trusted, else UNKNOWN; renewed each tick
    VALUE,  # the latest reading
    PREVIOUS,  # VALUE as it was at the last tick that had a reading
    SOURCE,  # rank << 8 | sender
    HEARD,  # 1 if there was a reading since the last tick
    AGE_MS,
    PERIOD_MS,  # 0 until there have been two readings
    LIMIT_MS,  # the age at which it is stale; 0 before the first reading
    SPAN_TICKS,  # how far back the reading of this tick joins up with the one before; else 0
    SUM,  # of the readings in this second
    COUNT,
    CHANGES,
    RISE,  # how much its witness has moved since it last changed
    FALL,
    MISSED,  # 1 once its present silence has been counted
    KNOWN_TICKS,
    RECORD_SIZE,
) = range(17)

# `state`, after the scene and the sample: a record for each signal. Flags are 0 or 1.
SIGNAL_COUNT = 21
SIGNALS = SAMPLE_END
(
    SPEED,  # 0.01 km/h
    FUEL,  # ml/h, or watts
    PEDAL,  # 0.01 %
    ACCELERATION_SENSOR,  # mm/s²
    ENGINE_SPEED,  # rpm
    LEAD,  # mm
    LANE_OFFSET,  # mm
    GEAR,
    CRUISE,
    BRAKE,
    POWER_TAKE_OFF,
    PETROL,
    VOLTAGE,  # 0.1 V
    TURN_SIGNAL,
    LEFT_LAMP,
    RIGHT_LAMP,
    LATERAL_ACCELERATION,  # mm/s², positive left
    YAW_RATE,  # mrad/s, positive left
    LANE_WIDTH,  # mm
    LEFT_LINE,  # mm
    RIGHT_LINE,
    SIGNALS_END,
) = range(SIGNALS, SIGNALS + (SIGNAL_COUNT + 1) * RECORD_SIZE, RECORD_SIZE)
MEANS_END = LEAD  # the signals before it are sampled as means

# Radar objects.
OBJECT_AHEAD, OBJECT_LEFT, OBJECT_AGE_TICKS, OBJECT_SIZE = range(4)
MAX_OBJECTS = 64
RADAR_DOUBT = 2  # an object could not be read
OBJECTS = SIGNALS_END
OBJECTS_END = OBJECTS + MAX_OBJECTS * OBJECT_SIZE

(
    # UNKNOWN at the start of a trip.
    SAMPLE_ACCELERATION,
    SAMPLE_ENGINE_SPEED,
    EARLIER_SPEED,  # a second ago
    EARLIER_ENGINE_SPEED,
    EARLIER_PEDAL,
    DOUBTED_SPEED,
    METER_SOURCE,
    METER_COUNT,  # the last value of a fuel counter
    METERED,  # the fuel that the meter settled at this tick
    RATIO_BIN,
    RATIO_GEAR,
    # 0 at the start of a trip.
    RATIO_DOUBT_S,
    METER_AMOUNT,  # in ticks of ml/h, or of watts
    METER_HEARD,
    METER_LATE_MS,
    METER_AGE_MS,
    RADAR_HEARD,  # 1, or RADAR_DOUBT, or both
    RADAR_BLOCKS,
    LEFT_LIT_MS,
    RIGHT_LIT_MS,
    BUS_HEARD,
    QUIET_TICKS,
    ELAPSED_TICKS,
    # The trip's totals. Each amount is a pair: whole units, then the rest in PARTS of one.
    TRIP_TICKS,  # from its first frame to its last
    TRIP_DISTANCE,  # 10 m
    TRIP_DISTANCE_PARTS,
    TRIP_FUEL,  # ml, or Wh
    TRIP_FUEL_PARTS,
    TRIP_IDLE_FUEL,
    TRIP_IDLE_FUEL_PARTS,
    TRIP_IDLE_TICKS,
    TRIP_FUEL_TICKS,  # how much of the trip the fuel total covers
    TRIP_FUEL_ESTIMATED,  # 1 if any of it came from air flow
    # The trip's problems.
    SHORT_FRAMES,
    REMOTE_FRAMES,
    ERROR_FRAMES,
    NOT_AVAILABLE,
    OUT_OF_RANGE,
    SPEED_SPIKES,
    STALE_SIGNALS,
    STUCK_SIGNALS,
    # Kept from trip to trip.
    PHASE,  # ticks since the last row
    LEARNT_PEDAL_TRAVEL,  # how far below MAX_PEDAL_REST the pedal rests
    LEARNT_RATIOS,
) = range(OBJECTS_END, OBJECTS_END + 44)

PARTS = 36_000  # ticks in an hour
RATIO_BINS = 96
TRIP, TRIP_END = TRIP_TICKS, PHASE
LEARNT = LEARNT_PEDAL_TRAVEL
STATE_SIZE = LEARNT_RATIOS + RATIO_BINS

# `table`. The frames and rules of `decoder` follow these settings.
(
    TOP_GEAR,
    LEARNS_GEARS,
    PEDAL_REST,  # UNKNOWN asks for it to be learnt
    BURNS_PETROL,  # UNKNOWN leaves it to the PETROL signal
    RADAR_SLOTS,
    RADAR_POLAR,  # 1 if objects come as range (mm) and angle (mrad, positive left)
    RADAR_EXPIRY_TICKS,
    COMMON_MASK,  # the identifier bits that every frame's mask has
    STATED_PERIODS,  # ms for each signal; 0 asks for it to be learnt
) = range(9)
BUCKETS = STATED_PERIODS + SIGNAL_COUNT
BUCKET_COUNT = 32
SETTINGS_END = BUCKETS + BUCKET_COUNT
