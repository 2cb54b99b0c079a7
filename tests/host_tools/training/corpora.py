"""Corpora drawn from known topics, and tomotopy set up as the same model."""

import warnings

import numpy as np
import tomotopy

from drivestyle_tools.training.gibbs import ALPHA_SUM, BETA


def planted(topics, labels_a_trip, trips, length, vocabulary, seed=0):
    """Trips, their labels, and the true words x topics table. `labels_a_trip` is taken in turn."""
    random = np.random.default_rng(seed)
    table = random.dirichlet(np.full(vocabulary, 0.15), topics).T
    corpus, labels = [], []
    for trip in range(trips):
        own = random.choice(topics, labels_a_trip[trip % len(labels_a_trip)], replace=False)
        corpus.append(
            random.choice(vocabulary, length, p=table[:, own] @ random.dirichlet(np.ones(len(own))))
        )
        labels.append(set(own.tolist()))
    return corpus, labels, table


def tomotopy_model(corpus, labels, topics, seed):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        model = tomotopy.LLDAModel(k=topics, alpha=ALPHA_SUM / topics, eta=BETA, seed=seed)
    model.optim_interval = 0
    for words, own in zip(corpus, labels, strict=True):
        model.add_doc(list(map(str, words.tolist())), labels=list(map(str, own)))
    model.train(0, workers=1)
    return model


def tomotopy_table(model):
    """Words x topics, both in ascending order."""
    words = np.argsort([int(word) for word in model.used_vocabs])
    topics = np.argsort([int(label) for label in model.topic_label_dict])
    return np.array([model.get_topic_word_dist(int(topic)) for topic in topics]).T[words]
