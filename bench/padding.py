"""Buries a kernel in code that is valid, and all of whose results reach the output.

The kernel has one statement a line, and its last one stores a uint.
"""

import random
from collections.abc import Callable


class Padder:
    """Each style adds a few lines to the kernel, and maybe a function before it."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.helpers: list[str] = []
        self.functions = 0
        self.variables = ["sum", "salt"]

    def number(self) -> str:
        return f"{self.random.randrange(3, 5000) | 1}u"

    def mixed(self, value: str) -> str:
        other = self.random.choice(self.variables[-4:])
        return self.random.choice(
            [
                f"{value} * {self.number()} + {other}",
                f"({value} ^ {self.number()}) + ({other} >> {self.random.randrange(1, 9)})",
                f"rotate({value}, 5u) + min({other}, {self.number()})",
                f"{value} + ({other} & 4 ? {self.number()} : {other} % {self.number()})",
            ]
        )

    def statements(self) -> list[str]:
        return [f"sum = {self.mixed('sum')};"]

    def branches(self) -> list[str]:
        return [
            f"if ((sum + {self.number()}) % 3 == 1) {{",
            f"    sum = {self.mixed('sum')};",
            "} else {",
            f"    sum += {self.mixed('salt')};",
            "}",
        ]

    def loops(self) -> list[str]:
        return [
            f"for (uint i = 0; i < {self.random.randrange(2, 6)}; i++) {{",
            f"    sum = {self.mixed('(sum + i)')};",
            "}",
        ]

    def chain(self) -> list[str]:
        """Each variable is set once, so no line can go while the next one stays."""
        line = f"uint t{len(self.variables)} = {self.mixed(self.variables[-1])};"
        self.variables.append(f"t{len(self.variables)}")
        return [line]

    def calls(self) -> list[str]:
        name = f"stir{self.functions}"
        inner = f"stir{self.random.randrange(self.functions)}(a, b)" if self.functions % 3 else "a"
        self.functions += 1
        self.helpers += [
            f"#define {name.upper()}(x) ((x) * {self.number()} + 1)",
            f"uint {name}(uint a, uint b) {{",
            f"    uint c = {name.upper()}({inner});",
            "    if (b & 2)",
            f"        c ^= b + {self.number()};",
            "    return c + b;",
            "}",
        ]
        return [f"sum = {name}(sum, {self.variables[-1]});"]

    def any(self) -> list[str]:
        styles = [self.statements, self.branches, self.loops, self.chain, self.calls]
        return self.random.choice(styles)()

    def pad(self, style: Callable[[], list[str]], lines: int) -> list[str]:
        added: list[str] = []
        before = len(self.helpers)
        while len(added) + len(self.helpers) - before < lines:
            added += style()
        return added


def beside(kernel: list[str], style: str, lines: int, seed: int) -> list[str]:
    """The padding lies between all statements, and its result is added to the last store."""
    padder = Padder(seed)
    head, *statements, store = kernel
    body = ["uint salt = get_global_id(0);", "uint sum = salt + 1;"]
    for done, statement in enumerate(statements, 1):
        due = lines * done // len(statements) - len(body) - len(padder.helpers) + done - 1
        body += [statement, *padder.pad(getattr(padder, style), due)]
    body.append(f"{store[:-1]} + (sum ^ {padder.variables[-1]});")
    return [*padder.helpers, head, *body]


def through(kernel: list[str], lines: int, seed: int) -> list[str]:
    """The wrong value itself goes through the padding, so no part of that can become zero."""
    padder = Padder(seed)
    place, value = kernel[-1].split(" = ")
    body = [f"uint salt = get_global_id(0), sum = {value}", "uint t2 = sum;"]
    padder.variables.append("t2")
    body += padder.pad(padder.chain, lines - len(body))
    return [*kernel[:-1], *body, f"{place} = {padder.variables[-1]};"]


STYLES = ("any", "statements", "branches", "loops", "chain", "calls", "through")


def padded(source: str, style: str, lines: int, seed: int) -> str:
    kernel = [line.strip() for line in source.strip().removesuffix("}").strip().splitlines()]
    text = (
        through(kernel, lines, seed) if style == "through" else beside(kernel, style, lines, seed)
    )
    return "\n".join([*text, "}\n"])
