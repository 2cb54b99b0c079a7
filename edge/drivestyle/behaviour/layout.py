"""The fields of behaviour's two buffers: `behaviour` holds its integers, and `lexicon` the LLDA table.

`symbols` names the places within these fields as the paper does.
"""

MAX_LABELS = 8

# How many values each feature of a word can take. A feature that the vehicle cannot tell is ABSENT.
SPEED_BANDS, ACCELERATION_BANDS, FRONT_VALUES, SIDE_VALUES, SIGNAL_VALUES, LANE_VALUES = 8, 24, 8, 17, 6, 4
ABSENT = 0
STRAIGHT, LEFT_TURN, RIGHT_TURN, LEFT_CHANGE, RIGHT_CHANGE = range(1, 6)
LEFT_OF_CENTRE, CENTRED, RIGHT_OF_CENTRE = range(1, 4)
# The features that the table gives for each band of speed, and how many they are.
OF_ACCELERATION, OF_FRONT, OF_SIDES, OF_SIGNAL, OF_LANE, FACTORS_A_WORD = range(6)

# Shares are inferred for two documents: the words of about the last minute, and those of the trip.
OF_RECENT, OF_TRIP, DOCUMENTS = range(3)

# What evidence can be owed to. BY_OTHER is what is assumed for lack of evidence.
CAUSE_COUNT = 7
BY_ACCELERATION, BY_BRAKING, BY_FOLLOWING, BY_SPEED, BY_CORNERING, BY_WEAVING, BY_OTHER = range(CAUSE_COUNT)
HARSH_ACCELERATION, HARSH_BRAKING, HARSH_CORNERING, HARSH_FOLLOWING, HARSH_KINDS = range(5)
# The signals beside speed that a trip's words have had, as bits.
SAW_LEAD, SAW_SIDES, SAW_TURN, SAW_LANE, SAW_LATERAL, SAW_SENSOR = 1, 2, 4, 8, 16, 32

# `behaviour`: what each tick gives. Scores and evidence are UNKNOWN for labels that have no order.
VERDICT = 0
SHARES = 1  # of the recent words, one for each label
ACCELERATION = SHARES + MAX_LABELS  # mm/s², from speed
WORD = ACCELERATION + 1  # UNKNOWN on a tick that is not scored
SCORE = WORD + 1  # of the recent words: 0 to TOP_SCORE, the percentage of ordinary trips that are less calm
EVIDENCE = SCORE + 1  # of this tick's word
TRACE_END = EVIDENCE + 1

# `behaviour`: what the trip gives.
TRIP_VERDICT = TRACE_END
TRIP_SHARES = TRIP_VERDICT + 1
SCORED_TICKS = TRIP_SHARES + MAX_LABELS
MOVING_TICKS = SCORED_TICKS + 1
SIGNALS_SEEN = MOVING_TICKS + 1
HARSH_EVENTS = SIGNALS_SEEN + 1  # a count for each kind; UNKNOWN while the vehicle cannot tell
TRIP_SCORE = HARSH_EVENTS + HARSH_KINDS
TRIP_UNCERTAIN = TRIP_SCORE + 1  # 1 while the score rests on few words
CAUSE_POINTS = TRIP_UNCERTAIN + 1  # what each cause took off the score; UNKNOWN where the vehicle cannot tell
# The evidence. A cause's sum is its mean times WEIGHED_WORDS, plus its remainder.
WEIGHED_WORDS = CAUSE_POINTS + CAUSE_COUNT  # these include the USUAL_WORDS
BLIND_WORDS = WEIGHED_WORDS + 1  # those without a front
CAUSE_MEANS = BLIND_WORDS + 1
CAUSE_REMAINDERS = CAUSE_MEANS + CAUSE_COUNT
TRIP_SCORES_END = CAUSE_REMAINDERS + CAUSE_COUNT

# `behaviour`: the model's settings.
(
    LABEL_COUNT,  # K
    CODE_COUNT,  # 0 where the shares come from the evidence alone
    LISTED_COUNT,
    CODEBOOK_AT,  # where the codebook, the factors and the listed words start in the lexicon
    FACTORS_AT,
    LISTED_AT,
    PRIOR_WORDS,  # alpha
    MEMORY_WORDS,  # over this many, a recent count fades to 1/e
    SLOPE_TICKS,
    TRUSTS_SENSOR,  # 1 where a word takes its acceleration from a sensor, if there is one
    TOP_SPEED,  # anything faster is not scored
    ORDERED,  # 1 if the labels have an order, so that words can be weighed
    ACCELERATION_EDGE_COUNT,
    USUAL_EVIDENCE,  # of a word in ordinary driving
    BELIEVED_PCT,  # how much of the recent departure from that is believed; minutes vary more than trips
    MOST_RECENT_EVIDENCE,  # a cap on RECENT_EVIDENCE, so that the worst spell too fades within a minute
    BLIND_EVIDENCE,  # the least that driving is given when the front is not seen
    FREE_SPEED,  # 0.01 km/h that count for nothing
    SPEED_WEIGHT,  # the evidence for each further 10 km/h
    FREE_CORNERING,  # mm/s² of lateral acceleration that count for nothing at the lowest speeds
    CORNERING_WEIGHT,  # the evidence for each further m/s²
    WEAVING_WEIGHT,  # and for each m/s of weaving
    SPEED_EDGES,  # each list of edges ascends, and ends with NO_EDGE
) = range(TRIP_SCORES_END, TRIP_SCORES_END + 23)
ACCELERATION_EDGES = SPEED_EDGES + SPEED_BANDS
HEADWAY_EDGES = ACCELERATION_EDGES + ACCELERATION_BANDS  # ms; without any, the front is two obstacle blocks
HARSH_LIMITS = HEADWAY_EDGES + FRONT_VALUES - 1  # the vehicle's, for each kind: mm/s², or ms of headway
WORKING = HARSH_LIMITS + HARSH_KINDS
NO_EDGE = 1 << 29

# `behaviour`: working state, from WORKING to the end.
(
    SPEEDS_HELD,  # how many ticks of speed the ring of sums holds
    LAST_SPEED,
    SUM_HEAD,  # the ring's latest entry
    LAST_STEP,  # the latest change of speed
    STILL_TICKS,  # since the speed last changed
    STEP_TICKS,  # how long that change is taken to have lasted
    LATERAL,  # mm/s², smoothed, without its sign
    SMOOTH_LATERAL,
    LAST_OFFSET,  # mm from the lane's centre
    SMOOTH_OFFSET,
    TRAILING_OFFSET,  # follows that with some play
    NEW_LANE_TICKS,  # counts down from the last jump in the offset
    LEFT_TRAVEL,  # mm moved to each side of late
    RIGHT_TRAVEL,
    WORD_SPEED,  # the speed and the acceleration that the word was made from
    WORD_ACCELERATION,
    SPEED_BAND,  # of the word
    RECENT_EVIDENCE,  # a fading mean, times RECENT_UNIT
    TRIP_EVIDENCE,  # the trip's mean once that is sure, and the usual until then
    PENDING_WORDS,  # weighed, but not yet in the trip's means
    SHARE_SECONDS,  # how many recent shares the trip's are the mean of
    CODED_WORD,  # the word that CODE stands for, or UNKNOWN
    CODE,
    RECENT_WORDS,  # since the recent counts were cleared, up to the fewest that give a verdict
    WORD_TURN,  # the place of the latest word in its round
    TICK_TURN,  # and of the latest tick
    INFERS_SHARES,  # 1 while the recent shares come from theta, and 0 while they come from the evidence
    RECENT_TOTAL,  # the sum of the recent counts
    UNSCORED_TICKS,  # since the last word
    LEADER,  # the label that holds the verdict, or UNKNOWN
    CHALLENGE_TICKS,  # for how long another label has been clearly ahead of it
    WORD_ROWS,  # for each feature of the word but speed, its row among the factors
) = range(WORKING, WORKING + 32)
SUM_RING = 64
SPEED_SUMS = WORD_ROWS + FACTORS_A_WORD  # running sums of speed, one a tick
HARSH_TICKS = SPEED_SUMS + SUM_RING  # for each kind: how long it has lasted, or below 0 once it is counted
PENDING_EVIDENCE = HARSH_TICKS + HARSH_KINDS  # of the pending words, for each cause
SHARE_MEANS = PENDING_EVIDENCE + CAUSE_COUNT  # these five have an entry for each label,
SHARE_REMAINDERS = SHARE_MEANS + MAX_LABELS
WORD_PHI = SHARE_REMAINDERS + MAX_LABELS
JOINT = WORD_PHI + MAX_LABELS
TOPIC_COUNTS = JOINT + MAX_LABELS
THETA = TOPIC_COUNTS + MAX_LABELS  # these two for each document and label,
MOMENTA = THETA + DOCUMENTS * MAX_LABELS
CODE_COUNTS = MOMENTA + DOCUMENTS * MAX_LABELS  # and this for each document and code

RECENT_UNIT = 256  # what a word adds to a recent count

# `lexicon`, for inference: the codebook (codes x labels), the factors and the listed words.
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

# `lexicon`, at its start, for ordered labels: entries of two bytes that hold a number plus ENTRY_ZERO.
USUAL_WORDS = 300  # with which the evidence of a trip begins
ENTRY_ZERO = 1 << 12
MOST_EVIDENCE = (1 << 16) - 1 - ENTRY_ZERO
TOP_SCORE, SCALE_KNOTS, POINTS_A_KNOT = 100, 21, 5
RAMP_KNOTS = 3
SCALE_AT = 0  # the mean evidence that loses 0, 5, ... 100 points
RANKED_AT = SCALE_AT + SCALE_KNOTS  # the labels, calmest first
# For each rank but the last: the mean evidence at which the ranks above it hold none, half and all.
RAMPS_AT = RANKED_AT + MAX_LABELS
FRONT_EVIDENCE_AT = RAMPS_AT + (MAX_LABELS - 1) * RAMP_KNOTS  # for each value of the front
EDGE_EVIDENCE_AT = FRONT_EVIDENCE_AT + FRONT_VALUES  # for each band of speed and each edge of acceleration
