import pytest

from drivestyle.sensing.sampled import SCENE_LEAD
from tests.edge.bench_top import BenchTop, message, vehicle_of


def track(suffix, at=0):
    return [
        f'X{suffix} : {at}|8@1+ (1,0) [0|0] "m"',
        f'Y{suffix} : {at + 8}|7@1- (1,0) [0|0] "m"',
        f'ON{suffix} : {at + 15}|1@1+ (1,0) [0|0] ""',
    ]


@pytest.mark.parametrize(
    ("names", "suffixes", "star"),
    [
        (["T_509", "T_50a"], [[""], [""]], ""),
        (["T_001", "T_002"], [["_01"], ["_02"]], "_*"),
        (["T_1", "T_2"], [["_1", "_2"], ["_3", "_4"]], "_*"),
    ],
)
def test_every_slot_is_found_however_it_is_numbered(names, suffixes, star):
    dbc = "".join(
        message(can_id, name, 4, *(line for at, each in enumerate(own) for line in track(each, 16 * at)))
        for can_id, name, own in zip((32, 33), names, suffixes, strict=True)
    )
    radar = f'[radar]\nahead = "T_*.X{star}"\nleft = "T_*.Y{star}"\nvalid = "ON{star}"'
    bench = BenchTop(vehicle_of(dbc, radar))
    bench.frame(32, bytes([50, 0x80, 60, 0x80]))
    bench.frame(33, bytes([20, 0x80, 0, 0] if len(suffixes[1]) == 1 else [5, 0, 20, 0x80]))
    bench.tick()
    assert bench[SCENE_LEAD] == 20_000
