"""The fields of the mixture's two buffers: `style` holds its integers, and `mixture` its real numbers.

`symbols` names the places within these fields as the paper does.
"""

MAX_STYLES = 12

# The entries of the sample y, in standard units. The forecast also reads how fuel and pedal have changed.
Y_SPEED, Y_ACCELERATION, Y_FUEL, Y_PEDAL, Y_FUEL_CHANGE, Y_PEDAL_CHANGE = range(6)
Y_SIZE = 4  # the entries that the components model
Y_EXTENDED_SIZE = 6  # with the two changes
Y_PAIRS = Y_SIZE * (Y_SIZE + 1) // 2  # the entries of a symmetric matrix, as its lower triangle

# Standing is a style of its own, so by default the last 6 km/h of the speed count fivefold.
WALKING_SPEED = 600
WALKING_STRETCH = 5

LOW_BAND, MIDDLE_BAND, HIGH_BAND, UNKNOWN_BAND, BANDS = range(5)  # of the fuel rate
# A gear's slot is its number plus NEUTRAL_SLOT. POOLED_SLOT stands for all gears, when none is known.
POOLED_SLOT, REVERSE_SLOT, NEUTRAL_SLOT = range(3)

# `style`: the outputs.
(
    STYLE,  # from 0
    STYLE_PROBABILITY,  # per 10,000
    ECONOMY_RANK,  # 1 is the most economical
    NEXT_FUEL,  # these four in the units of a sample
    NEXT_SPEED,
    NEXT_PEDAL,
    NEXT_GEAR,
    STYLE_OUTPUTS,
) = range(8)

(
    # `style`: the model's settings.
    STYLES,  # K
    SLOTS,
    STATIC,  # 1 for the paper's model: no acceleration, and a forecast from the means alone
    LOWEST_FUEL,  # negative where a battery can be charged
    MIDDLE_BAND_FUEL,  # where each band starts
    HIGH_BAND_FUEL,
    COMPONENTS_AT,  # where each learnt part of `mixture` starts
    ALPHA_AT,
    BETA_AT,
    REGRESSIONS_AT,
    # `style`: what one step leaves for the next.
    PRESENT,  # a bit for each entry of y that is known
    LAGGING_SPEED,  # trails a speed that is read seldom
    GEAR_SLOT,  # l
    GEAR_SLOT_BEFORE,  # q
    FUEL_BAND,  # k
    REGRESSION_USED,  # for the last forecast, or UNKNOWN
    FACTORED_FOR,  # the gear and the entries of y that the styles' factors were made for
    SCALES,  # one standard unit of each entry of y, in the units of a sample
) = range(STYLE_OUTPUTS, STYLE_OUTPUTS + 18)
READINGS = SCALES + Y_EXTENDED_SIZE  # the last speed, fuel rate and pedal as they were sampled
RANKS = READINGS + Y_SIZE
STYLE_SIZE = RANKS + MAX_STYLES

# A regression forecasts three changes from the extended sample and a constant.
REGRESSORS = Y_EXTENDED_SIZE + 1
SPEED_ROW, FUEL_ROW, PEDAL_ROW, REGRESSION_ROWS = range(4)
REGRESSION_SIZE = REGRESSION_ROWS * REGRESSORS

# `mixture`: the settings of learning.
(
    COUNT_CAP,
    NEGLIGIBLE,  # a weight too small to be worth the work
    LEAST_CHANCE,  # of any switch of style or shift of gear
    GEAR_MARGIN,  # by which a shift must be likelier than staying, to be forecast
    FORECAST_RATE,  # the step of the regressions' least mean squares
    COVARIANCE_ADAPTATION,  # how much of the way from its anchor to the samples a covariance can go
    HOPELESS_COST,  # beyond the least cost, from which on a style gets no weight
    COST_CAPS,  # the most that each entry of y can count against a style
) = range(8)
DENSITY_POWERS = COST_CAPS + Y_SIZE  # what each entry's log density is multiplied by, in units of cost
MEAN_ADAPTATIONS = DENSITY_POWERS + Y_SIZE  # as COVARIANCE_ADAPTATION, for each entry of a mean

# `mixture`: the vectors of one step.
Y = MEAN_ADAPTATIONS + Y_SIZE
ERRORS = Y + Y_EXTENDED_SIZE
SCALED_ROW = ERRORS + Y_SIZE  # a row of L D, while a covariance is factored
PIVOTS = SCALED_ROW + Y_SIZE  # 1 / (2 D)
PSI = PIVOTS + Y_SIZE
FORECASTS = PSI + REGRESSORS
STEP_SIZE = FORECASTS + REGRESSION_ROWS

# `mixture`: vectors with an entry for each style.
W, W_BEFORE, JOINTS, P, COSTS, RECORDS = range(STEP_SIZE + 1, STEP_SIZE + 1 + 6 * MAX_STYLES, MAX_STYLES)
COST_BITS = 6  # costs are kept in units of 64

# `mixture`: a record for each style.
DRIFT = 0  # the sum of the gains that the covariance has learnt with since it was factored
BASE_COST = 1  # half the log determinant
PRECISIONS = 2  # each entry's power over 2 D, where the covariance is L D L'
SLOPES = PRECISIONS + Y_SIZE  # L below its diagonal
ANCHOR_MEAN = SLOPES + Y_PAIRS - Y_SIZE  # the anchor is the style as trained, with all gears pooled
ANCHOR_COVARIANCE = ANCHOR_MEAN + Y_SIZE
RECORD_LENGTH = ANCHOR_COVARIANCE + Y_PAIRS

# `mixture` ends with what is learnt: the components, alpha, beta and the regressions.
# A component and a row of alpha or beta each start with the count of the samples that they rest on.
KAPPA = 0
COUNT_BITS = 10  # counts are kept in units of 1,024 samples
MEAN = 1
COVARIANCE = MEAN + Y_SIZE
COMPONENT_SIZE = COVARIANCE + Y_PAIRS
CHANCES = 1
