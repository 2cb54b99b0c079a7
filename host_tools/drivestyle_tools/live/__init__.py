"""Running live: adapters, the clock, the recorder and the loop that joins them to the pipeline."""
