def test_charging_is_neither_regeneration_nor_a_style(replay, write):
    lines = [f"{t},{72 if t <= 100 else 0},{18 if t <= 100 else 0 if t < 110 else -50}" for t in range(600)]
    outcome = replay(write("a.csv", "time_s,speed_kph,power_kw", *lines))
    assert abs(outcome.trip["energy_kwh"] - 0.5) < 0.005
    assert outcome.rows[300]["power_kw"] == "-50.0"
    assert set(outcome.column("style")[110:]) == {""}
