"""Ordinary classifiers of whole trips. Each is tuned on the training trips, so none is a straw man."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ..model.behaviour_runs import Scenes
from .trip_statistics import HARSH_MPS2, Floats, harsh_events, trip_statistics

INNER_FOLDS = 3


@dataclass(frozen=True)
class Baseline:
    describe: Callable[[Scenes], list[float]]
    classifier: Any
    settings: dict[str, list[Any]]  # to choose from; the first of each serves where there is too little data

    def verdicts(
        self, train: Floats, labels: Sequence[Sequence[int]], groups: Sequence[int], test: Floats
    ) -> list[int]:
        """A trip with several labels is an example of each."""
        rows = np.repeat(np.arange(len(train)), [len(own) for own in labels])
        points, names, owners = train[rows], np.concatenate(labels), np.take(groups, rows)
        scaled = Pipeline([("fill", SimpleImputer(keep_empty_features=True)), ("scale", StandardScaler())])
        points, test = scaled.fit_transform(points), scaled.transform(test)
        steps = Pipeline([("choose", "passthrough"), ("model", self.classifier)])
        splits = []
        if len(set(groups)) >= INNER_FOLDS:
            splits = list(GroupKFold(INNER_FOLDS).split(points, names, owners))
        splits = [split for split in splits if len(set(names[split[0]])) > 1]
        settings = self.settings if splits else {key: values[:1] for key, values in self.settings.items()}
        everything = np.arange(len(points))
        if not (splits and settings):
            splits = [(everything, everything)]
        search = GridSearchCV(steps, settings, cv=splits)
        return [int(verdict) for verdict in search.fit(points, names).predict(test)]


def baselines(label_count: int, seed: int) -> dict[str, Baseline]:
    thresholds = [make_column_transformer(("passthrough", [index])) for index in range(len(HARSH_MPS2))]
    return {
        "SVM": Baseline(
            trip_statistics, SVC(), {"model__kernel": ["linear", "rbf"], "model__C": [1, 0.1, 10]}
        ),
        "naive Bayes": Baseline(trip_statistics, GaussianNB(), {"model__var_smoothing": [0.01, 1e-9, 0.3]}),
        "k-NN": Baseline(
            trip_statistics, KNeighborsClassifier(weights="distance"), {"model__n_neighbors": [1, 3, 5, 9]}
        ),
        "random forest": Baseline(trip_statistics, RandomForestClassifier(200, random_state=seed), {}),
        "harsh-event counter": Baseline(
            harsh_events,
            DecisionTreeClassifier(max_leaf_nodes=label_count, random_state=seed),
            {"choose": thresholds},
        ),
    }
