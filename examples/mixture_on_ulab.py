"""Watch the mixture as ulab arrays, on a made-up drive. With numpy in ulab's place it runs on CPython.

drivestyle export --vehicle table --arithmetic float --out my-program
cp mixture_on_ulab.py my-program && cd my-program
"""

from ulab import numpy as np

from drivestyle import Estimator

estimator = Estimator.load("estimator.bin")
for tenth in range(600):
    estimator.on_signal("speed_kph", min(0.4 * tenth, 80.0))
    estimator.on_signal("fuel_lph", 12.0 if tenth < 200 else 4.5)
    if estimator.tick() and tenth % 100 == 50:
        weights, means = estimator.weights(), estimator.means()
        active = int(np.argmax(weights))
        spread_kph = np.sqrt(estimator.covariances()[active][0, 0])
        print(
            f"{estimator.style()}: {weights[active]:.2f}, at {means[active, 0]:.0f} +- {spread_kph:.0f} km/h"
        )
