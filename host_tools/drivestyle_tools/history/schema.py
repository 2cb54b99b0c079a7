"""The tables of a history. Their layout is a stored format: a change needs a new version, and a migration."""

APPLICATION_ID = b"DSty"  # SQLite keeps it in the file's header
VERSION = 1

SCORE_CAUSES = ("acceleration", "braking", "close_following", "speed", "cornering", "weaving", "other")
HARSH_KINDS = ("acceleration", "braking", "cornering", "close_following")
FUEL_CAUSES = ("idling", "braking", "speed", "revs")

# The keys of a trip's summary that are stored as they are.
SUMMARY_COLUMNS = {
    "source": "TEXT",
    "trip": "INTEGER",
    "vehicle": "TEXT",
    "vehicle_id": "TEXT",
    "driver": "TEXT",
    "started": "TEXT",
    "duration_s": "REAL NOT NULL",
    "distance_km": "REAL NOT NULL",
    "fuel_l": "REAL",
    "fuel_is_estimate": "INTEGER",
    "energy_kwh": "REAL",
    "distance_missed_s": "REAL",
    "fuel_missed_s": "REAL",
    "energy_missed_s": "REAL",
    "idle_s": "REAL",
    "idle_fuel_l": "REAL",
    "behaviour": "TEXT",
    "behaviour_score": "REAL",
    "avoidable_share": "REAL",
    "avoidable_is_estimate": "INTEGER",
    "avoidable_fuel_l": "REAL",
    "avoidable_energy_kwh": "REAL",
}
COLUMNS = {
    "fingerprint": "TEXT NOT NULL",
    "opening": "TEXT NOT NULL",
    **SUMMARY_COLUMNS,
    "model": "TEXT",
    "words": "INTEGER",
    "blind_words": "INTEGER",
    "evidence": "INTEGER",
    **{f"lost_to_{cause}": "INTEGER" for cause in SCORE_CAUSES},
    **{f"harsh_{kind}": "INTEGER" for kind in HARSH_KINDS},
    **{f"avoidable_{cause}": "REAL" for cause in FUEL_CAUSES},
    "reason": "TEXT",
    "reason_time_s": "REAL",
}

STATEMENTS = (
    f"CREATE TABLE trips (id INTEGER PRIMARY KEY, {', '.join(map(' '.join, COLUMNS.items()))})",
    "CREATE INDEX trips_by_fingerprint ON trips (fingerprint)",
    "CREATE INDEX trips_by_opening ON trips (opening)",
    "CREATE INDEX trips_by_start ON trips (started)",
    "CREATE TABLE models (id TEXT PRIMARY KEY, trained_on TEXT, scale TEXT NOT NULL)",
    f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}",
    f"PRAGMA user_version = {VERSION}",
)
# The name that a trip is listed under: the vehicle's where nobody is named, and failing that its profile's.
DRIVER = "coalesce(driver, vehicle_id, vehicle, 'unnamed')"
