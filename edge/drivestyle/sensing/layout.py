"""The named fields of the two buffers of this stage.

`table` describes a vehicle, and is only read. `state` follows a trip. It begins with the scene and the
sample, which `sampled` names, and ends with what is learnt.
"""

from .frames import CLASSIC_PAYLOAD
from .sampled import SAMPLE_END

TICK_MS = 100
TICKS_PER_SECOND = 10
TICKS_PER_HOUR = 3600 * TICKS_PER_SECOND
TRIP_GAP_TICKS = 1800  # a silence this long ends a trip
MAX_TRIP_TICKS = 1000 * TICKS_PER_HOUR  # keeps every total within 31 bits
MAX_READINGS = 1000  # in one second's mean
ONE_METRE_PER_SECOND = 360  # as a speed in 0.01 km/h
MAX_FUEL = 1_000_000  # ml/h, or watts of either sign

# The fields of one signal's record. `signals` keeps them, and `record` has a function to read each.
(
    CURRENT,  # VALUE while it can be trusted, else UNKNOWN; renewed each tick
    VALUE,  # the latest reading
    PREVIOUS,  # VALUE as it was when the last tick ended
    SOURCE,  # of the latest reading
    HEARD,  # 1 if there was a reading since the last tick
    AGE_MS,  # of the latest reading
    PERIOD_MS,  # the usual time between readings; 0 until there have been two
    LIMIT_MS,  # the age at which it is stale; 0 before the first reading
    SPAN_TICKS,  # how far back the reading of this tick joins up with the one before; else 0
    SUM,  # of the readings since their mean was last taken
    ROOM,  # how many more readings that sum takes; 0 for a signal whose mean nobody takes
    CHANGES,  # the ticks in which VALUE has changed
    RISE,  # how far the signal that it is compared with has risen since it last changed
    FALL,  # and how far it has fallen
    MISSED,  # 1 once its present silence has been counted as a problem
    KNOWN_TICKS,  # in which it could be trusted
    INTERVALS,  # how many readings came in time after another
    INTERVAL_TICKS,  # the sum of those times
    RECORD_SIZE,
) = range(19)

# The signals, in any order. Each name is the place of a record in `state`. A flag is 0 or 1.
# docs/adding-a-signal.md tells how to add one.
SIGNAL_COUNT = 25
SIGNALS = SAMPLE_END
(
    SPEED,  # 0.01 km/h, never negative
    FUEL,  # ml/h, or the battery's watts
    PEDAL,  # 0.01 %
    ACCELERATION_SENSOR,  # mm/s², positive forwards
    LATERAL_ACCELERATION,  # mm/s², positive left
    YAW_RATE,  # mrad/s, positive left
    ENGINE_SPEED,  # rpm
    GEAR,  # -1 is reverse, and 0 neutral
    CRUISE,  # a flag: cruise control is driving
    BRAKE,  # a flag
    POWER_TAKE_OFF,  # a flag
    PETROL,  # a flag: the engine burns petrol
    AIR_FLOW,  # as the ml/h of petrol that this much air burns
    MANIFOLD_PRESSURE,  # 0.1 kPa, absolute
    INTAKE_TEMPERATURE,  # 0.1 °C
    VOLTAGE,  # of the traction battery, 0.1 V
    BATTERY_CURRENT,  # 0.1 A, positive for discharge
    TURN_SIGNAL,  # NO_TURN, TURN_LEFT or TURN_RIGHT
    LEFT_LAMP,  # a flag that flashes
    RIGHT_LAMP,
    LEAD,  # mm to the vehicle ahead, or CLEAR
    LANE_OFFSET,  # mm from the lane's centre, positive left
    LANE_WIDTH,  # mm
    LEFT_LINE,  # mm to the lane's line, with either sign
    RIGHT_LINE,
    SIGNALS_END,
) = range(SIGNALS, SIGNALS + (SIGNAL_COUNT + 1) * RECORD_SIZE, RECORD_SIZE)

# What a reading is.
(
    PLAIN,  # its signal's value
    AMOUNT,  # the fuel or energy that was used since the previous frame
    COUNTER,  # a running total of it
    COARSE_COUNTER,  # one whose steps are too large to tell a rate from
    RADAR_OBJECT,  # a coordinate of something that the radar sees
) = range(5)

# Radar objects, in mm. A polar radar's are a range and an angle in mrad.
OBJECT_AHEAD, OBJECT_LEFT, OBJECT_AGE_TICKS, OBJECT_SIZE = range(4)
MAX_OBJECTS = 64
OBJECTS = SIGNALS_END
OBJECTS_END = OBJECTS + MAX_OBJECTS * OBJECT_SIZE
READ_AN_OBJECT, FAILED_TO_READ_ONE = 1, 2  # the bits of RADAR_HEARD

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
    OPEN_REPLY,  # the record of the frame that is being read
    UNREAD_AT,  # the part of that frame which is left
    UNREAD_END,
    OBD_END,
) = range(REPLIES_END, REPLIES_END + 4)

# The trip's clock, and what `signals`, `radar`, `scene` and `sample` remember.
(
    BUS_HEARD,  # 1 if there was any input since the last tick
    QUIET_TICKS,  # since there last was
    ELAPSED_TICKS,  # since the trip began
    DOUBTED_SPEED,  # a jump that the next reading has yet to bear out
    RADAR_HEARD,  # what came from the radar since the last tick
    RADAR_BLOCKS,  # the obstacle blocks, as bits
    LEFT_LIT_MS,  # for how much longer a lamp that has gone dark counts as flashing
    RIGHT_LIT_MS,
    SAMPLE_ACCELERATION,  # the sensor's mean over the last second
    SAMPLE_ENGINE_SPEED,
    EARLIER_PEDAL,  # a second ago
    SAMPLING_END,
) = range(OBD_END, OBD_END + 12)

# `meter`. An amount is in PARTS of a millilitre or a watt-hour.
(
    METER_SOURCE,  # the one that is followed
    METER_KIND,
    METER_COUNT,  # the last value of a counter
    METER_AMOUNT,  # that has come since the last rate
    METER_FRAMES,  # that it came in
    METER_AGE_MS,  # from the frame that gave the last rate to the last tick
    METER_LATE_MS,  # when in this tick the latest amount came; UNKNOWN if none did
    METER_FRAME_MS,  # the sender's beat, once two rates in a row have agreed on it
    METER_LAST_FRAME_MS,
    METER_DROPOUT,  # 1 if speed too has had a gap since the last rate
    METERED,  # the amount that gave this tick's rate, or UNKNOWN
    METERED_TICKS,  # the time that it covers
    LEAST_COARSE_STEP,  # that a coarse counter has made; 0 before the first
    METER_END,
) = range(SAMPLING_END, SAMPLING_END + 14)

# `gears`
(
    RATIO_BIN,  # of the last second's engine speed over speed
    RATIO_GEAR,  # the gear that was told from it
    RATIO_DOUBT_S,  # for how long that gear has been kept without a match
    GEARS_END,
) = range(METER_END, METER_END + 4)

# `stuck`
(
    EARLIER_SPEED,  # a second ago
    EARLIER_ENGINE_SPEED,
    EARLIER_CHANGES,  # of speed, engine speed and fuel together
    FROZEN_SINCE,  # TRIP_DISTANCE_TICKS when one of them last changed
    ENGINE_JITTER_S,  # seconds in which engine speed wavered at a steady speed
    HIGHEST_FUEL,
    HIGHEST_PEDAL,
    HIGHEST_ENGINE_SPEED,
    ENGINE_TREND_S,  # for how long engine speed has been rising, or if negative, falling
    WITHHELD_SINCE,  # while a freeze lasts, speed's INTERVAL_TICKS at its start; else UNKNOWN
    FINE_SPEED_CHANGES,  # of less than half a km/h
    SPEED_CHANGED_AT,  # TRIP_DISTANCE_TICKS when speed last changed
    SPEED_JUMPED,  # 1 if its last change was a leap
    IDLED_AT_THIS_SPEED,  # 1 if the engine has idled since that change
    STUCK_END,
) = range(GEARS_END, GEARS_END + 15)

# `totals`
(
    SLOW_TICKS,  # how much of the trip had speed too seldom for more than totals
    SLOWING_TICKS,  # a run of long intervals that has not yet made the period slow
    TRIP,
) = range(STUCK_END, STUCK_END + 3)

# What a board stores of a trip. Each total is two fields: whole units, and the rest in PARTS of one.
PARTS = TICKS_PER_HOUR  # so that a rate per hour adds just its own value in each tick
(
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
    TRIP_ESTIMATED_TICKS,  # how much of that was estimated: from the engine's air, or for lost amounts
    TRIP_COARSE_TICKS,  # and how much came from a coarse counter
    # Counters of problems. docs/formats.md tells what each counts.
    SHORT_FRAMES,
    REMOTE_FRAMES,
    ERROR_FRAMES,
    NOT_AVAILABLE,
    OUT_OF_RANGE,
    SPEED_SPIKES,
    STALE_SIGNALS,
    STUCK_SIGNALS,
    LOST_FRAMES,
    TRIP_END,
) = range(TRIP, TRIP + 22)

# The rest is kept from trip to trip, and all from LEARNT on is saved.
PHASE = TRIP_END  # ticks since the last row
LEARNT = PHASE + 1
(
    LEARNT_PEDAL_TRAVEL,  # how far below MAX_PEDAL_REST the pedal rests
    LEARNT_RATIOS,  # seconds in each bin of engine speed over speed
) = range(LEARNT, LEARNT + 2)
RATIO_BINS = 96
STATE_SIZE = LEARNT_RATIOS + RATIO_BINS

# `table` begins with these settings. The frames and rules of `decoder` follow them.
(
    TOP_GEAR,
    LEARNS_GEARS,  # 1 if a gear that is not reported may be told from engine speed
    PEDAL_REST,  # 0.01 %; UNKNOWN asks for it to be learnt
    BURNS_PETROL,  # a flag; UNKNOWN leaves it to the PETROL signal
    SWEPT_PETROL,  # 256 times the ml/h for each 0.1 kPa and rpm per kelvin; 0 without a displacement
    RADAR_SLOTS,  # how many objects the radar tells of
    RADAR_POLAR,  # 1 if objects come as range and angle
    RADAR_EXPIRY_TICKS,  # how long an object lasts without a new frame
    COMMON_MASK,  # the identifier bits that every frame's mask has
    STATED_PERIODS,  # ms for each signal; 0 asks for it to be learnt
) = range(10)
BUCKETS = STATED_PERIODS + SIGNAL_COUNT  # a hash table of identifiers: where each chain of frames starts
BUCKET_COUNT = 32
SETTINGS_END = BUCKETS + BUCKET_COUNT
