"""A style's colour. It follows from the name alone, so it is the same in every report."""

import colorsys
import re
import zlib

REGIMES = {
    "standing": "8a7fb5",
    "idling": "8a7fb5",
    "coasting": "4a5fc1",
    "crawling": "7cc7e8",
    "slow cruising": "3d9bd6",
    "cruising": "2fb59a",
    "fast cruising": "9cc653",
    "braking": "ee8034",
    "accelerating": "f2c13d",
    "hard acceleration": "c9304a",
}
# Training tells two styles of one regime apart as in "cruising near 80 km/h, heavy load".
NAME = re.compile(
    r"(?P<regime>.*?)(?: near (?P<kph>\d+) km/h)?(?:, (?P<load>light load|heavy load|load \d+))?"
)
LOADS = {None: 0, "light load": 0.1, "heavy load": -0.1}


def style_colour(name: str) -> str:
    """As #rrggbb. The styles of one regime share a hue, and differ in lightness."""
    parts = NAME.fullmatch(name)
    if parts and parts["regime"] in REGIMES:
        hue, lightness, saturation = colorsys.rgb_to_hls(
            *(part / 255 for part in bytes.fromhex(REGIMES[parts["regime"]]))
        )
        if parts["kph"]:
            lightness += 0.2 - 0.1 * (int(parts["kph"]) // 10 % 5)
        load = parts["load"]
        lightness += LOADS[load] if load in LOADS else 0.24 - 0.12 * int(load.split()[1])
    else:
        mixed = zlib.crc32(name.encode())
        hue, lightness, saturation = mixed % 360 / 360, 0.4 + mixed // 360 % 4 / 12, 0.55
    colour = colorsys.hls_to_rgb(hue, min(max(lightness, 0.22), 0.85), saturation)
    return "#" + bytes(round(255 * part) for part in colour).hex()
