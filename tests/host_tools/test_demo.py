from drivestyle_tools.cli import main
from tests.host_tools.live.running import eventually, run_here, status_at


def test_it_says_that_the_drive_is_simulated_and_writes_the_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["demo"]) == 0
    printed = capsys.readouterr().out
    assert "simulated" in printed and " km in 10:00" in printed and "drivestyle-demo.html" in printed
    assert "<bdi>Simulated demo drive</bdi></h1>" in (tmp_path / "drivestyle-demo.html").read_text(
        encoding="utf-8"
    )


def test_it_plays_on_the_display_until_it_is_stopped(tmp_path, caplog):
    def watch(url):
        return eventually(lambda: (status := status_at(url)).get("behaviour") and status)

    status = run_here(["demo", "--report", tmp_path / "r.html", "--play", "--speed", "40"], watch, caplog)
    assert status["trip_so_far"]["distance_km"] > 0 and 0 <= status["economy"] <= 1
