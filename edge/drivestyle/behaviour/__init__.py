"""The behaviour: MCAM words, scored by the Labeled LDA table of Chen and others."""
