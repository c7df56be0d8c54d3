"""The command line of a loop: a job's name and its values. It prints a row of numbers for each."""

import sys
from collections.abc import Callable, Iterable, Iterator

Values = list[float]
Rows = Iterator[Iterable[float]]


def print_rows(*jobs: Callable[[Values], Rows]) -> None:
    name, *values = sys.argv[1:]
    [job] = [job for job in jobs if job.__name__ == name]
    for row in job([float(value) for value in values]):
        print(*(float(number) for number in row))
