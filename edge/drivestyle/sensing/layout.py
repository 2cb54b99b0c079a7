"""The named fields of `table`, which describes a vehicle, and of `state`, which follows a trip."""

from .frames import CLASSIC_PAYLOAD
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
    RISE,  # how much the signal that it is compared with has risen since it last changed
    FALL,
    MISSED,  # 1 once its present silence has been counted
    KNOWN_TICKS,
    INTERVALS,  # how many readings came in time after another
    INTERVAL_TICKS,  # the sum of those times
    RECORD_SIZE,
) = range(19)

# `state`, after the scene and the sample: a record for each signal. Flags are 0 or 1.
SIGNAL_COUNT = 23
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
    BATTERY_CURRENT,  # 0.1 A
    AIR_FLOW,  # as the ml/h of petrol that this much air burns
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

# OBD-II replies that are being unpacked.
(
    REPLY_SENDER,
    REPLY_LEFT,  # bytes that have not been read yet; 0 if the record is free
    REPLY_SEQUENCE,  # the number that the next frame must have
    REPLY_DEADLINE,  # the tick by which it must come
    REPLY_FILLED,  # how far the frame of the present PID has been made
    REPLY_BYTES,  # that frame
) = range(6)
REPLY_SIZE = REPLY_BYTES + CLASSIC_PAYLOAD
MAX_REPLIES = 3  # from as many controllers at once
REPLIES = OBJECTS_END
REPLIES_END = REPLIES + MAX_REPLIES * REPLY_SIZE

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
    METER_LATE_MS,  # when in this tick its last amount came
    METERED,  # the fuel that the meter settled at this tick
    RATIO_BIN,
    RATIO_GEAR,
    # 0 at the start of a trip.
    RATIO_DOUBT_S,
    METER_AMOUNT,  # in ticks of ml/h, or of watts
    METER_KIND,
    METER_FRAMES,  # that METER_AMOUNT came in
    METER_AGE_MS,
    METER_FRAME_MS,  # the sender's beat, once two rates in a row have agreed on it
    METER_LAST_FRAME_MS,
    METERED_TICKS,  # the time that METERED covers
    OPEN_REPLY,  # the record of the OBD-II frame that is being read
    UNREAD_AT,  # the part of that frame which is left
    UNREAD_END,
    HIGHEST_FUEL,
    HIGHEST_PEDAL,
    HIGHEST_ENGINE_SPEED,
    SPEED_IS_FINE,  # 1 once speed has changed by less than half a km/h
    SPEED_JUMPED,  # 1 if its last change was a leap
    IDLED_AT_THIS_SPEED,  # 1 if the engine has idled since that change
    CONFIRMED_DISTANCE,  # the trip's distance before that change
    CONFIRMED_DISTANCE_PARTS,
    CONFIRMED_DISTANCE_TICKS,
    ENGINE_JITTER_S,  # seconds in which engine speed wavered at a steady speed
    EARLIER_CHANGES,  # of speed, engine speed and fuel together
    FROZEN_SINCE,  # TRIP_DISTANCE_TICKS when one of them last changed
    SLOW_TICKS,  # how much of the trip had speed too seldom for more than totals
    SLOWING_TICKS,  # a run of long intervals that has not yet made the period slow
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
    TRIP_DISTANCE_TICKS,  # how much of the trip the distance covers
    TRIP_FUEL,  # ml, or Wh
    TRIP_FUEL_PARTS,
    TRIP_IDLE_FUEL,
    TRIP_IDLE_FUEL_PARTS,
    TRIP_IDLE_TICKS,
    TRIP_FUEL_TICKS,  # how much of the trip the fuel total covers
    TRIP_ESTIMATED_TICKS,  # how much of that was estimated from the air that the engine drew
    # The trip's problems.
    SHORT_FRAMES,
    REMOTE_FRAMES,
    ERROR_FRAMES,
    NOT_AVAILABLE,
    OUT_OF_RANGE,
    SPEED_SPIKES,
    STALE_SIGNALS,
    STUCK_SIGNALS,
    LOST_FRAMES,  # that a board could not keep up with; at most this many
    # Kept from trip to trip.
    PHASE,  # ticks since the last row
    LEARNT_PEDAL_TRAVEL,  # how far below MAX_PEDAL_REST the pedal rests
    LEARNT_RATIOS,
) = range(REPLIES_END, REPLIES_END + 67)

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
