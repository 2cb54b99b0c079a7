"""The fields of behaviour's two buffers: `behaviour` holds its integers, and `lexicon` the LLDA table.

`symbols` names the places within these fields as the paper does.
"""

MAX_LABELS = 8

# How many values each feature of a word can take. A feature that the vehicle cannot tell is ABSENT.
SPEED_BANDS, ACCELERATION_BANDS, FRONT_VALUES, SIDE_VALUES, SIGNAL_VALUES, LANE_VALUES = 8, 24, 8, 17, 6, 4
ABSENT = 0
STRAIGHT, LEFT_TURN, RIGHT_TURN, LEFT_CHANGE, RIGHT_CHANGE = range(1, 6)
LEFT_OF_CENTRE, CENTRED, RIGHT_OF_CENTRE = range(1, 4)
# The features that the table gives for each band of speed.
OF_ACCELERATION, OF_FRONT, OF_SIDES, OF_SIGNAL, OF_LANE, FACTORS_A_WORD = range(6)

# Shares are inferred for two documents: the words of about the last minute, and those of the trip.
OF_RECENT, OF_TRIP, DOCUMENTS = range(3)

# `behaviour`: what each tick gives.
VERDICT = 0
SHARES = 1  # of the recent words, one for each label
ACCELERATION = SHARES + MAX_LABELS  # mm/s², from speed
WORD = ACCELERATION + 1  # UNKNOWN on a tick that is not scored
TRACE_END = WORD + 1

# `behaviour`: what the trip gives.
TRIP_VERDICT = TRACE_END
TRIP_SHARES = TRIP_VERDICT + 1
SCORED_TICKS = TRIP_SHARES + MAX_LABELS
MOVING_TICKS = SCORED_TICKS + 1
TRIP_SCORES_END = MOVING_TICKS + 1

# `behaviour`: the model's settings.
(
    LABEL_COUNT,  # K
    CODE_COUNT,
    LISTED_COUNT,
    FACTORS_AT,  # where the factors and the listed words start in the lexicon
    LISTED_AT,
    PRIOR_WORDS,  # alpha
    MEMORY_WORDS,  # over this many, a recent count fades to 1/e
    SLOPE_TICKS,
    TRUSTS_SENSOR,  # 1 where a word takes its acceleration from a sensor, if there is one
    TOP_SPEED,  # anything faster is not scored
    SPEED_EDGES,  # each list of edges ascends, and ends with NO_EDGE
) = range(TRIP_SCORES_END, TRIP_SCORES_END + 11)
ACCELERATION_EDGES = SPEED_EDGES + SPEED_BANDS
HEADWAY_EDGES = ACCELERATION_EDGES + ACCELERATION_BANDS  # ms; without any, the front is two obstacle blocks
WORKING = HEADWAY_EDGES + FRONT_VALUES - 1
NO_EDGE = 1 << 29

# `behaviour`: working state, from WORKING to the end.
(
    SPEEDS_HELD,  # how many ticks of speed the ring of sums holds
    LAST_SPEED,
    SUM_HEAD,  # the ring's latest entry
    SPEED_BAND,  # of the word
    CODED_WORD,  # the word that CODE stands for, or UNKNOWN
    CODE,
    RECENT_WORDS,  # since the recent counts were cleared, up to the fewest that give a verdict
    ROUND_TURN,  # the place of the latest word in its round
    RECENT_TOTAL,  # the sum of the recent counts
    UNSCORED_TICKS,  # since the last word
    LEADER,  # the label that holds the verdict, or UNKNOWN
    CHALLENGE_TICKS,  # for how long another label has been clearly ahead of it
    WORD_ROWS,  # for each feature of the word but speed, its row among the factors
) = range(WORKING, WORKING + 13)
SUM_RING = 64
SPEED_SUMS = WORD_ROWS + FACTORS_A_WORD  # running sums of speed, one a tick
WORD_PHI = SPEED_SUMS + SUM_RING  # these three have an entry for each label,
JOINT = WORD_PHI + MAX_LABELS
TOPIC_COUNTS = JOINT + MAX_LABELS
THETA = TOPIC_COUNTS + MAX_LABELS  # these two for each document and label,
MOMENTA = THETA + DOCUMENTS * MAX_LABELS
CODE_COUNTS = MOMENTA + DOCUMENTS * MAX_LABELS  # and this for each document and code

# `lexicon`: the codebook (codes x labels), then the factors, then the listed words.
# All hold likelihoods, scaled so that the likeliest label's is BEST_PHI.
BEST_PHI = 255
MAX_CODES = 255
# The factors are speed bands x FACTOR_ROWS x labels. Each feature has a row for each of its values.
ACCELERATION_ROW = 0
FRONT_ROW = ACCELERATION_ROW + ACCELERATION_BANDS
SIDE_ROW = FRONT_ROW + FRONT_VALUES
SIGNAL_ROW = SIDE_ROW + SIDE_VALUES
LANE_ROW = SIGNAL_ROW + SIGNAL_VALUES
FACTOR_ROWS = LANE_ROW + LANE_VALUES
WORD_BYTES = 3  # a listed word, low byte first, is followed by its likelihoods; the words ascend
