"""Where the style estimator keeps each thing in its two buffers, `styling` and `mixture`."""

MAX_STYLES = 12

# A sample in standard units. The mixture models the first SIGNALS of these; the forecast reads them all.
SPEED, ACCELERATION, FUEL, PEDAL, FUEL_CHANGE, PEDAL_CHANGE, VALUES = range(7)
SIGNALS = 4
PAIRS = SIGNALS * (SIGNALS + 1) // 2  # a lower triangle, row by row

# Standing is a style of its own, so by default the last 6 km/h of the speed count fivefold.
WALKING_SPEED = 600
WALKING_STRETCH = 5

UNKNOWN_BAND = 3  # after the three bands of the fuel rate
BANDS = 4
# A gear's slot is its number plus NEUTRAL_SLOT. The first slot pools all gears, for when none is known.
POOLED_SLOT, REVERSE_SLOT, NEUTRAL_SLOT = range(3)

# `styling` starts with the outputs.
(
    STYLE,  # from 0
    STYLE_PROBABILITY,  # per 10,000
    ECONOMY_RANK,  # 1 is the most economical
    ECONOMY,  # per 10,000, the higher the better, weighted by each style's probability
    NEXT_FUEL,  # these four in the units of a sample
    NEXT_SPEED,
    NEXT_PEDAL,
    NEXT_GEAR,
    STYLE_OUTPUTS,
) = range(9)
WHOLE_SHARE = 10000

(
    STYLES,
    SLOTS,
    STATIC,  # 1 for the paper's model: no acceleration, and a forecast from the centres alone
    LOWEST_FUEL,  # negative where a battery can be charged
    MIDDLE_BAND_FUEL,  # where the second and the third band start
    HIGH_BAND_FUEL,
    SWITCHES_AT,  # the parts of `mixture`, which starts with the components
    SHIFTS_AT,
    REGRESSIONS_AT,
    WORK_AT,  # what comes before this is learnt
    PRESENT,  # a bit for each known value
    LAGGING_SPEED,  # trails a speed that is read seldom
    SLOT,
    SLOT_BEFORE,
    BAND,  # of the last sample
    REGRESSION_USED,  # for the last forecast, or UNKNOWN
    FACTORED_FOR,  # the slot and the signals that the styles' factors were made for
    SCALES,  # one standard unit of each value, in the units of a sample
) = range(STYLE_OUTPUTS, STYLE_OUTPUTS + 18)
READINGS = SCALES + VALUES  # the last speed, fuel rate and pedal as they were sampled
RANKS = READINGS + SIGNALS
ECONOMIES = RANKS + MAX_STYLES
STYLING_SIZE = ECONOMIES + MAX_STYLES

# A component: by slot, then style. It starts with a count, as does a row of transition probabilities.
COUNT = 0
COUNT_BITS = 10  # counts are kept in units of 1,024 samples
MEAN = 1
COVARIANCE = MEAN + SIGNALS
COMPONENT_SIZE = COVARIANCE + PAIRS

# Switches between styles: by band, then earlier style. Shifts between gears: by earlier gear, then style.
CHANCES = 1

# A regression: by style. Each row forecasts a change.
REGRESSORS = VALUES + 1  # the last is a constant
SPEED_ROW, FUEL_ROW, PEDAL_ROW, ROWS = range(4)
REGRESSION_SIZE = ROWS * REGRESSORS

# The work area: settings, vectors, then a record for each style.
(
    COUNT_CAP,
    NEGLIGIBLE,  # a weight too small to be worth the work
    LEAST_CHANCE,  # of any switch or shift
    GEAR_MARGIN,  # by which a shift must be likelier than staying, to be forecast
    FORECAST_RATE,
    SPREAD_FREEDOM,  # how much of the way from its anchor to the samples a covariance can go
    HOPELESS_COST,  # beyond the least, from which on a style gets no weight
    COST_CAPS,  # the most that each signal can count against a style
) = range(8)
TRUSTS = COST_CAPS + SIGNALS  # what each signal's log density is multiplied by, in units of cost
FREEDOMS = TRUSTS + SIGNALS  # the same as SPREAD_FREEDOM, for each mean
SAMPLE_VALUES = FREEDOMS + SIGNALS
ERRORS = SAMPLE_VALUES + VALUES
PIVOTS = ERRORS + SIGNALS
REGRESSOR_VALUES = PIVOTS + SIGNALS
FORECASTS = REGRESSOR_VALUES + REGRESSORS
STEP_SIZE = FORECASTS + ROWS
RECORDS = STEP_SIZE + 1

(
    WEIGHT,
    WEIGHT_BEFORE,
    PRIOR,  # the style's probability in the coming second
    COST,  # minus the log density of the sample
    STALENESS,  # the gains learnt since the factor was made
    BASE_COST,  # half the log determinant
    FACTOR,  # L of the covariance's L D L', with 1 / (2 D) on the diagonal
) = range(7)
COST_BITS = 6  # costs are kept in units of 64
CENTRE = FACTOR + PAIRS  # the anchor: the mean and the covariance as trained, all gears pooled
SPREAD = CENTRE + SIGNALS
RECORD_SIZE = SPREAD + PAIRS
