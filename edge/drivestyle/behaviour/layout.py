"""The layout of the behaviour estimator's two buffers, `scoring` and `lexicon`."""

MAX_LABELS = 8
WHOLE_SHARE = 10000

# A word has six features. The last four are 0 where the vehicle cannot tell.
SPEED_BANDS, ACCELERATION_BANDS, FRONT_VALUES, SIDE_VALUES, SIGNAL_VALUES, LANE_VALUES = 8, 24, 8, 17, 6, 4
STRAIGHT, LEFT_TURN, RIGHT_TURN, LEFT_CHANGE, RIGHT_CHANGE = range(1, 6)
LEFT_OF_CENTRE, CENTRED, RIGHT_OF_CENTRE = range(1, 4)

NO_HINT, LEAVE_ROOM, EASE_OFF = range(3)

# scoring: what each tick gives
VERDICT = 0
HINT = 1
SHARES = 2  # of the latest words, one for each label
ACCELERATION = SHARES + MAX_LABELS  # mm/s², from speed
WORD = ACCELERATION + 1  # UNKNOWN on a tick that is not scored
TRACE_END = WORD + 1

# scoring: what the trip gives
TRIP_VERDICT = TRACE_END
TRIP_SHARES = TRIP_VERDICT + 1
SCORED_TICKS = TRIP_SHARES + MAX_LABELS
MOVING_TICKS = SCORED_TICKS + 1
TRIP_SCORES_END = MOVING_TICKS + 1

# scoring: the model's settings
(
    LABEL_COUNT,
    CODE_COUNT,
    LISTED_COUNT,
    FACTORS_AT,  # in the lexicon
    LISTED_AT,
    PRIOR_WORDS,  # for each label
    MEMORY_WORDS,  # over this many, a recent count fades to 1/e
    SLOPE_TICKS,
    TRUSTS_SENSOR,  # 1 where a word takes its acceleration from a sensor, if there is one
    TOP_SPEED,  # anything faster is not scored
    SPEED_EDGES,  # each list of edges ascends, and ends with NO_EDGE
) = range(TRIP_SCORES_END, TRIP_SCORES_END + 11)
ACCELERATION_EDGES = SPEED_EDGES + SPEED_BANDS
HEADWAY_EDGES = ACCELERATION_EDGES + ACCELERATION_BANDS  # ms; without any, the front is two obstacle blocks
SETTINGS_END = HEADWAY_EDGES + FRONT_VALUES - 1
NO_EDGE = 1 << 29

# scoring: working state, all zero at the start of a trip
(
    SPEEDS_HELD,
    LAST_SPEED,
    SUM_HEAD,
    SPEED_BAND,
    CODED_WORD,  # one more than the word that CODE stands for
    CODE,
    RECENT_WORDS,  # since the recent counts were cleared
    RECENT_TOTAL,  # of the recent counts
    UNSCORED_TICKS,
    LEADER,  # one more than the label that holds the verdict
    CHALLENGE_TICKS,
    CLOSE_TICKS,
    HARD_TICKS,
    HINT_TICKS,
    WORD_ROWS,  # the factor row of each feature but speed
) = range(SETTINGS_END, SETTINGS_END + 15)
FACTORS_A_WORD = 5
SUM_RING = 64
SPEED_SUMS = WORD_ROWS + FACTORS_A_WORD
TERMS = SPEED_SUMS + SUM_RING  # scratch, one for each label
TOTALS = TERMS + MAX_LABELS
OF_RECENT, OF_TRIP = range(2)  # the two spans; each field below holds the first, then the second
WEIGHTS = TOTALS + MAX_LABELS
MOMENTA = WEIGHTS + 2 * MAX_LABELS
CODE_COUNTS = MOMENTA + 2 * MAX_LABELS

# lexicon: the codebook, codes x labels, then the factors and the listed words.
# All hold likelihoods, scaled so that the best label's is FULL.
FULL = 255
MAX_CODES = 255
# Factors are speed bands x FACTOR_ROWS x labels. The rows of acceleration come first.
FRONT_ROW = ACCELERATION_BANDS
SIDE_ROW = FRONT_ROW + FRONT_VALUES
SIGNAL_ROW = SIDE_ROW + SIDE_VALUES
LANE_ROW = SIGNAL_ROW + SIGNAL_VALUES
FACTOR_ROWS = LANE_ROW + LANE_VALUES
WORD_BYTES = 3  # a listed word, low byte first, is followed by its likelihoods; the words ascend
