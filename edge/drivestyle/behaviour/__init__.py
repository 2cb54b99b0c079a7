"""Behaviour after Chen et al.: the motion and context aggregation model (MCAM) turns each 100 ms into a
word, and Labeled LDA (LLDA) reads a trip as a document whose topics are the labels.

`words` is MCAM. `codes` looks a word up in the LLDA table phi, and `shares`
infers the topics' shares theta. For ordered labels, `evidence` sums what the table says of each word, and
`score` ranks that sum. `events` counts harsh events, and `verdicts` runs them all in turn. `layout` and
`symbols` name the fields.
"""
