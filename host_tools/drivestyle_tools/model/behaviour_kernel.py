"""The core's behaviour estimator, run over recorded scenes."""

from drivestyle.arithmetic.port import Bytes, Ints
from drivestyle.behaviour.layout import TRACE_END, WORD
from drivestyle.behaviour.verdicts import behaviour_tick, restart_behaviour, settle_behaviour
from drivestyle.behaviour.words import form_word
from drivestyle.sensing.sampled import SCENE_END


def load_scene(scenes: Ints, tick: int, state: Ints) -> None:
    for field in range(SCENE_END):
        state[field] = scenes[tick * SCENE_END + field]


def form_words(scenes: Ints, ticks: int, state: Ints, scoring: Ints, words: Ints) -> None:
    for tick in range(ticks):
        load_scene(scenes, tick, state)
        form_word(state, scoring)
        words[tick] = scoring[WORD]


def score_scenes(scenes: Ints, ticks: int, state: Ints, lexicon: Bytes, scoring: Ints, traces: Ints) -> None:
    restart_behaviour(scoring)
    for tick in range(ticks):
        load_scene(scenes, tick, state)
        behaviour_tick(state, lexicon, scoring)
        for field in range(TRACE_END):
            traces[tick * TRACE_END + field] = scoring[field]
    settle_behaviour(lexicon, scoring)
