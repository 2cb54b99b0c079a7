"""A Hypothesis strategy for text files with a few faults in them."""

from hypothesis import strategies as st

PIECES = st.binary(max_size=3) | st.text('\n\r\t "\\,;:.|@()[]-+eEMm019', max_size=4).map(str.encode)


@st.composite
def damaged(draw, samples):
    content = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(content)))
        content = content[:at] + draw(PIECES) + content[at + draw(st.integers(0, 6)) :]
    return content
