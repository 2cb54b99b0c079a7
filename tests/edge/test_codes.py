"""From a word to its likelihoods and its code, against the table before it was packed."""

from dataclasses import replace

import numpy as np
import pytest

from drivestyle.behaviour import codes, layout
from drivestyle.behaviour.words import form_word
from drivestyle.sensing import sampled
from drivestyle_tools.model.behaviour_words import DEFAULT_ENCODING, FIRST_ROWS, VOCABULARY, WORD_SHAPE
from drivestyle_tools.model.lexicon import WordTable, on_byte_scale
from tests.edge.scenes import inferring_model

MODEL = replace(inferring_model(), encoding=replace(DEFAULT_ENCODING, trusts_sensor=True))


def random_model(random, listed_words=(), least_log=-1):
    factors = random.uniform(least_log, 0, MODEL.table.factors.shape)
    factors[:, FIRST_ROWS[1:]] = 0
    listed = random.uniform(-5, 0, (len(listed_words), 3))
    return replace(MODEL, table=WordTable(factors, np.array(listed_words, int), listed, 1))


def buffers(model):
    return (buffer.tolist() for buffer in model.buffers())


def likelihoods(lexicon, scoring):
    codes.find_likelihoods(lexicon, scoring)
    return scoring[layout.WORD_PHI :][:3]


def test_every_feature_of_a_scene_counts_with_its_own_factor():
    random = np.random.default_rng(0)
    model = random_model(random)
    lexicon, scoring = buffers(model)
    limits = {
        sampled.SCENE_SPEED: (200, 13_000),
        sampled.SCENE_ACCELERATION: (-3000, 3000),
        sampled.SCENE_TURN: (0, 3),
        sampled.SCENE_LANE_OFFSET: (-1000, 1000),
        sampled.SCENE_LEAD: (0, 80_000),
        sampled.SCENE_OBSTACLES: (0, 64),
    }
    misses = []
    for _ in range(60):
        state = [int(random.integers(*limits.get(field, (0, 1)))) for field in range(sampled.SCENE_END)]
        state[sampled.SCENE_LANE_WIDTH] = 3500
        form_word(state, scoring)
        expected = on_byte_scale(model.table.relative_log_likelihoods(np.array([scoring[layout.WORD]])))[0]
        found = likelihoods(lexicon, scoring)
        assert max(found) == 255
        misses.extend(found - expected)
        assert codes.code_of_word(lexicon, scoring) == ((model.codebook - found) ** 2).sum(axis=1).argmin()
    # Each of the five factors was rounded to a byte.
    assert np.abs(misses).max() <= 4 and abs(np.mean(misses)) < 0.15


@pytest.mark.parametrize("count", [1, 2, 5, 30])
def test_listed_words_and_only_those_have_their_own_likelihoods(count):
    random = np.random.default_rng(count)
    words = np.sort(2 * random.choice(VOCABULARY // WORD_SHAPE[0] * 3, count, replace=False) + 1)
    model = random_model(random, words)
    lexicon, scoring = buffers(model)
    for word, expected in zip(
        words.tolist(), on_byte_scale(model.table.relative_log_likelihoods(words)), strict=True
    ):
        scoring[layout.WORD] = word
        assert likelihoods(lexicon, scoring) == expected.tolist()
        for scoring[layout.WORD] in (word - 1, word + 1):
            assert codes.place_in_list(lexicon, scoring) == codes.NOT_LISTED


def test_a_word_that_speaks_against_every_label_favours_none():
    lexicon, scoring = buffers(MODEL)
    lexicon[scoring[layout.FACTORS_AT] :] = [1] * (len(lexicon) - scoring[layout.FACTORS_AT])
    assert likelihoods(lexicon, scoring) == [255] * 3


def test_a_code_is_looked_up_once_for_each_run_of_a_word():
    model = replace(random_model(np.random.default_rng(0), [0, 1, 2]), codebook=np.uint8(255 * np.eye(3)))
    model.table.listed[:] = -5 + 5 * np.eye(3)[[1, 2, 0]]
    lexicon, scoring = buffers(model)
    scoring[layout.CODED_WORD], found = sampled.UNKNOWN, []
    for scoring[layout.WORD] in (0, 1, 2, 0, 2, 1, 0):
        found.append(codes.code_of_word(lexicon, scoring))
        assert codes.code_of_word([], scoring) == found[-1]
    assert found == [1, 2, 0, 1, 0, 2, 1]


@pytest.mark.parametrize("codebook", [[[255, 0, 0], [0, 255, 0]], [[0, 255, 0], [255, 0, 0]]])
def test_of_two_codes_as_near_the_first_is_taken(codebook):
    lexicon, scoring = buffers(replace(MODEL, codebook=np.array(codebook)))
    scoring[layout.WORD_PHI : layout.WORD_PHI + 3] = [255, 255, 0]
    assert codes.nearest_code(lexicon, scoring) == 0
