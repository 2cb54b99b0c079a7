"""What the interrupts cost must not depend on where a global name falls in the module's dictionary."""

import ast

import pytest

from drivestyle_tools.linker.board import board_source

COMPILED_IN = {"int", "range", "ptr8", "ptr32", "object", "micropython"}


@pytest.mark.parametrize(
    ("driver", "after_faults"),
    [("Mcp2515", {"modify_register", "count_overflow"}), ("MachineCan", {"note_overrun"})],
)
def test_an_interrupt_looks_up_no_global_name_for_a_frame(driver, after_faults):
    keep = ("start_in_vehicle", driver, *after_faults)
    [interrupt] = [
        node
        for node in ast.parse(board_source("drivestyle_firmware.startup", keep=keep)).body
        if isinstance(node, ast.FunctionDef) and ".at_hand" in ast.unparse(node)
    ]
    names = [node for node in ast.walk(interrupt) if isinstance(node, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {parameter.arg for parameter in interrupt.args.args}
    assert {name.id for name in names} - own - COMPILED_IN == after_faults
