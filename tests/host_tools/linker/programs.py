"""Seeded random programs in the linker's subset, made to be awkward.

Helpers nest, are called once or often, write the buffer in the middle of expressions, and share their names
with other functions' locals. Every value stays within 31 bits: operands are below 2^14.
"""

import random
from dataclasses import dataclass

SIZE = 16
NAMES = ("a", "b", "c", "at", "f0", "f1", "f2", "abs", "f3_a", "values_")
HEAD = "from drivestyle.arithmetic.port import Ints, hot, inline\nLOW, HIGH = -3, 5\n"
# Attributes, whose names the board build lends to functions.
HEAD += "if __name__ == '':\n    hot.a.b.at.f1.values.x.y.z\n"


@dataclass(frozen=True)
class Helper:
    name: str
    parameters: list[str]
    gives_index: bool
    has_default: bool


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.helpers, self.locals, self.readable = [], [], []
        self.calls_left = 0

    def pick(self, *options):
        return self.rng.choice(options)

    def call(self, depth, gives_index):
        usable = [h for h in self.helpers if h.gives_index == gives_index and h.name not in self.locals]
        if not usable or self.calls_left <= 0:
            return None
        self.calls_left -= 1
        helper = self.pick(*usable, *usable[-1:] * 2)
        names = helper.parameters[: len(helper.parameters) - (helper.has_default and self.pick(0, 1))]
        given = [self.index(depth - 1) if gives_index else self.number(depth - 1) for _ in names]
        first = self.pick(*range(len(names) + 1), len(names))
        keywords = [f"{name}={value}" for name, value in zip(names[first:], given[first:], strict=True)]
        if not any("values" in each for each in keywords):
            self.rng.shuffle(keywords)
        return f"{helper.name}({', '.join(['values', *given[:first], *keywords])})"

    def index(self, depth):
        """From 0 to 3."""
        return self.pick("0", "1", "HIGH - 3", f"{self.number(depth - 1)} & 3").join("()")

    def place(self, depth):
        index = self.pick(None, self.call(depth, gives_index=True))
        return f"values[{index or self.pick('at_ + 2', '1 + at_ + HIGH', 'at_', self.index(depth))}]"

    def test(self, depth):
        a, b, c = (self.number(depth - 1) for _ in range(3))
        sign = self.pick("<", "<=", "==", "!=", ">=")
        return self.pick(
            f"{a} {sign} {b}",
            f"{a} {sign} 0",
            f"{a} < {b} <= {c}",
            f"{a} & 1 {self.pick('and', 'or', 'and not')} {b} {sign} {c}",
        )

    def number(self, depth):
        if depth <= 0:
            return self.pick(*self.readable * 3, "0", "1", "LOW", "HIGH", "77")
        kind = self.rng.randrange(10)
        if kind < 4 and (call := self.call(depth, gives_index=False)):
            return call
        if kind == 4:
            return self.place(depth - 1)
        a, b = self.number(depth - 1), self.number(self.rng.randrange(depth))
        if kind == 5:
            return f"({a} if {self.test(depth - 1)} else {b})"
        if kind == 6:
            magnitude = f"abs({a})" if "abs" not in self.locals else a
            return self.pick(
                f"min({a}, {b})", f"max({a}, {b})", magnitude, f"(-{a} >> 1)", f"(({a} < {b}) - 2)"
            )
        return self.pick(
            f"(({a} * {b} + {a}) % 8191 - 4000)",
            f"(({a} + 1 {self.pick('+', '-')} {b} - HIGH) // 3)",
            f"(({a} {self.pick('^', '|', '&')} {b}) >> 1)",
            f"(({a} - (LOW - {b})) >> 2)",
        )

    def statement(self, depth, in_loop):
        a, b = self.rng.sample(self.readable, 2)
        kind = self.rng.randrange(11 if depth else 7)
        if kind == 0:
            return [f"{self.place(2)} {self.pick('=', '^=', '|=')} {self.number(2)}"]
        if kind == 1:
            return [self.pick(f"{a}, {b} = {b}, {self.number(1)}", f"{a}, {self.place(1)} = {b}, {a}")]
        if kind == 2:
            return [self.pick(f"at_ = {self.index(2)}", f"at_ = values[at_] = {self.index(1)}", "at_ ^= 1")]
        if kind in (3, 4):
            return [self.pick("", f"{a} = ", f"{a} ^= ") + (self.call(2, gives_index=False) or b)]
        if kind == 5:
            return [f"{a} = {self.number(3)}"]
        if kind == 6:
            ways = [f"return {self.number(1)}", *["break", "continue"] * in_loop]
            return [f"if {self.test(1)}:", f"    {self.pick(*ways)}"]
        if kind in (7, 8):
            test = self.call(1, gives_index=False) if kind == 7 else None
            return [
                f"if {test or self.test(2)}:",
                *self.block(depth - 1, in_loop),
                "else:",
                *self.block(0, in_loop),
            ]
        loop = self.pick("at_ in range(3)", f"{a} in range(4, 0, -2)", f"{a} in range({self.index(1)})")
        return [f"for {loop}:", *self.block(depth - 1, True)]

    def block(self, depth, in_loop=False):
        count = self.rng.randint(1, 3)
        return [f"    {line}" for _ in range(count) for line in self.statement(depth, in_loop)]

    def function(self, name, kind):
        self.locals = [each for each in self.rng.sample(NAMES, 4) if each != name][:3]
        parameters = self.locals[:2]
        self.readable, self.calls_left = parameters, 3
        marker = self.pick("", "@hot", "@hot")
        if kind == "accessor":
            a, b = parameters
            inner = self.pick(a, self.call(0, gives_index=True) or a)
            inner = inner if inner == a else f"({inner} & 3)"
            formula = self.pick(
                f"HIGH + {inner}", f"{b} + 1 + ({a} * ({a} + 1) >> 1) + 2", f"9 - {a} + {b} * 1"
            )
            marker, body = "@inline", [f"    return {formula}"]
        elif kind == "formula":
            marker = self.pick(marker, marker, "@inline")
            body = [f"    return {self.number(2).replace('at_', '2')}"]
        else:
            body = ["    at_ = 1", f"    {self.locals[2]} = {self.number(1)}"]
            self.readable, self.calls_left = self.locals, 8 if kind == "main" else 3
            body += [*self.block(2), *self.block(1)]
            self.calls_left = 4
            body.append(f"    return {self.number(3)}")
        has_default = kind != "main" and self.rng.random() < 0.2
        self.helpers.append(Helper(name, parameters, kind == "accessor", has_default))
        signature = f"values: Ints, {parameters[0]}: int, {parameters[1]}: int{' = 2' * has_default}"
        return "\n".join([marker, f"def {name}({signature}) -> int:", *body, ""])


def program(seed):
    """The source of a module whose `main(values, x, y)` takes SIZE integers and two more."""
    writer = Writer(seed)
    kinds = [writer.pick("accessor", "formula", "formula", "body", "body") for _ in range(6)]
    helpers = [writer.function(f"f{number}", kind) for number, kind in enumerate(kinds)]
    return "\n".join([HEAD, *helpers, writer.function("main", "main")])


def inputs(seed):
    rng = random.Random(seed)
    return [[rng.randrange(-limit, limit) for _ in range(SIZE + 2)] for limit in (3, 9, 99, *[4000] * 5)]
