"""The core's behaviour estimator, run over recorded scenes."""

from drivestyle.arithmetic.port import Bytes, Ints
from drivestyle.behaviour.layout import TRACE_END, WORD
from drivestyle.behaviour.verdicts import behaviour_tick, restart_behaviour, settle_behaviour
from drivestyle.behaviour.words import form_word
from drivestyle.sensing.sampled import SCENE_END


def load_scene(scenes: Ints, tick: int, state: Ints) -> None:
    for field in range(SCENE_END):
        state[field] = scenes[tick * SCENE_END + field]


def form_words(scenes: Ints, ticks: int, state: Ints, behaviour: Ints, words: Ints) -> None:
    for tick in range(ticks):
        load_scene(scenes, tick, state)
        form_word(state, behaviour)
        words[tick] = behaviour[WORD]


def score_scenes(
    scenes: Ints, ticks: int, state: Ints, lexicon: Bytes, behaviour: Ints, traces: Ints
) -> None:
    restart_behaviour(behaviour)
    for tick in range(ticks):
        load_scene(scenes, tick, state)
        behaviour_tick(state, lexicon, behaviour)
        for field in range(TRACE_END):
            traces[tick * TRACE_END + field] = behaviour[field]
    settle_behaviour(lexicon, behaviour)
