"""Rebuild the bundled models: `make models`."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..locations import DATA
from ..model.file import bundled_model, save_model
from .bundled_behaviour import ORIGINS, behaviour_of_cars, behaviour_of_lorries
from .bundled_drives import fleet_drives, lorry_drive, simulated_drives
from .style import train_style

SEED = 100
DRIVERS = {"car": 24, "heavy": 24, "electric": 6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="holds fleet/ and tables/")
    parser.add_argument("--keep-styles", action="store_true", help="rebuild only behaviour")
    args = parser.parse_args()
    if not any(args.data.glob("fleet/*.csv.gz")):
        parser.error(f"{args.data} lacks the fleet's tables. docs/behaviour.md says where they come from.")
    cars = [scenes for _, scenes in fleet_drives(args.data, held_out=False)]
    of_cars = behaviour_of_cars(cars, SEED)
    for name, drivers in DRIVERS.items():
        model = bundled_model(name)
        style = model.style
        if not args.keep_styles:
            samples = [made.samples for _, made in simulated_drives(name, SEED, drivers)]
            style, _ = train_style(samples, seed=SEED, electric=name == "electric")
        behaviour = (
            behaviour_of_lorries(of_cars, cars, lorry_drive(args.data)) if name == "heavy" else of_cars
        )
        origin = f"Styles: simulated drives. Behaviour: {ORIGINS[name]}."
        save_model(
            DATA / f"{name}.model", replace(model, style=style, behaviour=behaviour, trained_on=origin)
        )
        print(f"Wrote {DATA / name}.model")


if __name__ == "__main__":
    main()
