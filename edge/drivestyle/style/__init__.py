"""The style: the recursive mixture with a data-dependent pointer of Suzdaleva and Nagy."""
