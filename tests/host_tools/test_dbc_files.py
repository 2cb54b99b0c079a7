from contextlib import suppress
from operator import attrgetter

import cantools
import pytest
from hypothesis import given, settings

from drivestyle_tools.errors import UserError
from drivestyle_tools.vehicles.dbc_files import MAX_DBC_BYTES, load_dbc
from tests.damage import damaged

CLEAN = """VERSION ""
BU_: ECU
BO_ 256 MOTION: 8 ECU
 SG_ SPEED : 0|16@1+ (0.25,0) [0|250] "km/h" ECU
 SG_ GEAR : 16|4@1+ (1,0) [0|15] "" ECU
BO_ 2566844672 PAGES: 8 ECU
 SG_ PAGE M : 0|8@1+ (1,0) [0|0] "" ECU
 SG_ PART m1M : 8|8@1+ (1,0) [0|0] "" ECU
 SG_ FLOW m2 : 16|32@1- (1,0) [0|0] "l/h" ECU
 SG_ COUNT : 56|8@1+ (1,0) [0|0] "" ECU
CM_ SG_ 256 SPEED "Over two
BO_ 1 LINES: 8 ECU";
BA_DEF_ BO_ "GenMsgCycleTime" INT 0 1000;
BA_DEF_ SG_ "SystemSignalLongSymbol" STRING;
BA_ "GenMsgCycleTime" BO_ 256 20;
BA_ "SystemSignalLongSymbol" SG_ 2566844672 PAGE "PAGE_NUMBER";
VAL_ 256 GEAR 0 "N" 15 "R" ;
SIG_VALTYPE_ 2566844672 FLOW : 1;
SG_MUL_VAL_ 2566844672 PART PAGE 1-1;
SG_MUL_VAL_ 2566844672 FLOW PART 2-3;
"""
FACTS = "start length byte_order is_signed is_float scale offset minimum maximum unit multiplexer_ids"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("dbc") / "car.dbc"


def load(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_dbc(path)


def facts(messages):
    return [
        (
            (message.name, message.frame_id, message.is_extended_frame, message.length, message.cycle_time),
            [(each.name, str(each.choices), attrgetter(*FACTS.split())(each)) for each in message.signals],
        )
        for message in messages
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("\n", "\r\n"),
        ("VERSION", "\ufeffVERSION"),
        ("2566844672", "419361024"),  # no extended flag
        ("(0.25,", "(.25,"),
        ('"R" ;', '"R"'),
        ('0 "N" 15', '0 "N"\n  15'),
        ('"km/h" ECU', '"km/h"'),
        ("BU_: ECU", 'CM_ 256 "never closed;\nVAL_ 9 ORPHAN 0 "x";\nBA_ "Undefined" 3;\n@@@'),
        ("VAL_ 256 ", 'CM_ SG_ 256 GEAR no quotes\nVAL_ 256 GONE 1 "x";\nVAL_ 256 '),
    ],
)
def test_quirks_change_nothing(path, old, new):
    sound = cantools.database.load_string(CLEAN.replace('BA_ "SystemSignal', '// BA_ "'), strict=False)
    sound.messages[1].signals[0].name = "PAGE_NUMBER"
    dbc = load(path, CLEAN.replace(old, new) if old else CLEAN)
    assert facts(dbc.messages()) == facts(sound.messages)
    decoded = dbc.message("PAGES").decode(bytes.fromhex("0103 0000c03f 0007"))
    assert decoded == {"PAGE_NUMBER": 1, "PART": 3, "FLOW": 1.5, "COUNT": 7}


def test_names_that_cantools_refuses_are_kept(path):
    dbc = load(path, CLEAN.replace("MOTION", "2017_1").replace("GEAR", "FILTER").replace("SPEED", "5V"))
    assert dbc.message("2017_1").decode(bytes([8, 0, 15, 0, 0, 0, 0, 0])) == {"5V": 2, "FILTER": "R"}


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("16|4@1+", "16|4@+", 5), ("16|4@1+", "16|0@1+", 5), ('15 "R"', "15 R", 17), ("16|4@1+", "16|4@2+", 5)],
)
def test_a_faulty_signal_stops_only_those_who_use_it(path, old, new, line):
    dbc = load(path, CLEAN.replace(old, new))
    for using in (None, ["GEAR"]):
        with pytest.raises(UserError, match=rf"car\.dbc, line {line}: the signal MOTION\.GEAR"):
            dbc.message("MOTION", using)
    assert [signal.name for signal in dbc.message("MOTION", ["SPEED"]).signals] == ["SPEED"]
    assert len(dbc.message("PAGES").signals) == 4


@pytest.mark.parametrize(
    ("old", "new"), [("PAGE M : 0|8", "PAGE M : 0|"), (" SG_ PAGE M", " SG PAGE M"), ("2-3", "0-4000000000")]
)
def test_a_signal_never_loses_its_multiplexing(path, old, new):
    dbc = load(path, CLEAN.replace(old, new))
    with pytest.raises(UserError, match=r"PAGES\.FLOW"):
        dbc.message("PAGES", ["FLOW"])
    assert dbc.message("PAGES", ["COUNT"]).get_signal_by_name("COUNT").start == 56


@pytest.mark.parametrize("head", ["BO_ 0x1G PAGES: 8 ECU", "BO_ 5 PAGES 8 ECU", "B0_ 5 PAGES: 8 ECU"])
def test_signals_of_a_faulty_message_join_no_other(path, head):
    dbc = load(path, CLEAN.replace("BO_ 2566844672 PAGES: 8 ECU", head))
    assert [[signal.name for signal in each.signals] for each in dbc.messages()] == [["SPEED", "GEAR"]]
    with pytest.raises(UserError, match=r"line 6: the message PAGES|no message PAGES"):
        dbc.message("PAGES")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("MOTION", "Motion1"), "no message MOTION. Did you mean Motion1"),
        (CLEAN.replace("PAGES", "MOTION"), "lines 3 and 6"),
        (CLEAN.replace("SG_ GEAR", "SG_ SPEED"), "line 5: the signal MOTION.SPEED"),
        (CLEAN.encode("utf-16"), "defines no message"),
        (CLEAN + " " * MAX_DBC_BYTES, "larger than 32 MB"),
    ],
    ids=["near name", "two messages", "two signals", "UTF-16", "size"],
)
def test_faults_are_named(path, content, message):
    with pytest.raises(UserError, match=message):
        load(path, content).message("MOTION")


@settings(max_examples=300)
@given(damaged([CLEAN.encode()]))
def test_a_damaged_file_gives_messages_or_one_error(path, content):
    with suppress(UserError):
        dbc = load(path, content)
        assert {message.name for message in dbc.messages()} <= set(dbc.names())
        assert dbc.message("PAGES").name == "PAGES"


def test_every_message_and_signal_of_the_real_files_is_read(shared):
    for file in (shared / "dbc").iterdir():
        lines = [line.split() for line in file.read_text("latin-1").splitlines()]
        written = [words for words in lines if words[:1] in (["BO_"], ["SG_"]) and len(words) > 1]
        expected, skipping = 0, False
        for words in written:
            skipping = "VECTOR__INDEPENDENT" in words[2] if words[0] == "BO_" else skipping
            expected += not skipping
        assert sum(1 + len(message.signals) for message in load_dbc(file).messages()) == expected, file


@pytest.mark.parametrize("name", ["OBD-v4.4", "toyota_adas", "toyota_new_mc_pt_generated"])
def test_real_files_that_cantools_takes_whole_come_out_the_same(shared, name):
    file = shared / "dbc" / f"{name}.dbc"
    whole = cantools.database.load_file(file, strict=False, encoding="utf-8")
    assert facts(load_dbc(file).messages()) == facts(whole.messages)
