"""Behaviour after Chen et al.: the motion and context aggregation model (MCAM) turns each 100 ms into a
word, and Labeled LDA (LLDA) reads a trip as a document whose topics are the labels.

`words` is MCAM, `codes` looks a word up in the LLDA table phi, `shares` infers the topics' shares theta,
and `verdicts` runs them in turn. `layout` and `symbols` name the fields.
"""
