import ast

import pytest

from drivestyle_tools.linker.join import join


def linked(fixed=True, **options):
    namespace = {"hot": lambda function: function, "Real": None}
    exec(ast.unparse(join("sample.main", fixed=fixed, **options)), namespace)
    return namespace


def test_constants_become_literals_and_keep_their_sign(package):
    package(
        fields="(FIRST, SECOND) = range(2)\nLOW = -3\nLETTER = ord('a')",
        main="""
            from .fields import LETTER, LOW as BOTTOM, SECOND
            THIRD = SECOND + 1
            def f():
                return BOTTOM**THIRD + LETTER
        """,
    )
    namespace = linked()
    assert namespace["f"]() == 9 + 97
    assert not [name for name in namespace if name.isupper()]


def test_each_module_keeps_its_own_constants(package):
    package(
        other="SIZE = 1\ndef g():\n    return SIZE",
        main="from .other import g\nSIZE = 20\ndef f():\n    return SIZE + g()",
    )
    assert linked()["f"]() == 21


def test_only_what_is_reached_is_kept(package):
    package(
        other="def used(): ...\ndef unused(): ...",
        main="from .other import used\ndef f():\n    used()\ndef g(): ...",
    )
    assert {"used", "unused", "f", "g"} & linked().keys() == {"used", "f", "g"}
    assert {"used", "unused", "f", "g"} & linked(keep=["f"]).keys() == {"used", "f"}


@pytest.mark.parametrize(("fixed", "quarter"), [(True, 1 << 20), (False, 0.25)])
def test_the_arithmetic_is_chosen_at_link_time(package, fixed, quarter):
    package(main="from drivestyle.arithmetic.fixed import ONE, div\ndef f():\n    return div(ONE, 4 * ONE)")
    assert linked(fixed)["f"]() == quarter


@pytest.mark.parametrize(
    ("main", "message"),
    [
        ("from .other import g\ndef f(): ...", "also defines f"),
        ("from .other import g as h", "another name"),
        ("from .other import g\nNAMES = (2,)", "also defines NAMES"),
    ],
)
def test_what_one_namespace_would_confuse_is_refused(package, main, message):
    package(other="def f(): ...\ndef g(): ...\nNAMES = (1,)", main=main)
    with pytest.raises(SyntaxError, match=message):
        linked()
