"""Prints CLBlast's product of matrices of ROWS by 128 and of 128 by COLUMNS, for each such pair."""

import ctypes
import json
import sys
from ctypes import c_float, c_size_t

import cl

ROW_MAJOR, PLAIN, INNER = 101, 111, 128


def matrix(rows, columns):
    """The three arguments that CLBlast takes for one."""
    numbers = (c_float * (rows * columns))(*(i % 7 for i in range(rows * columns)))
    return [cl.buffer(numbers), c_size_t(0), c_size_t(columns)]


def product_of(rows, columns):
    a, b, c = matrix(rows, INNER), matrix(INNER, columns), matrix(rows, columns)
    shape = [ROW_MAJOR, PLAIN, PLAIN, *map(c_size_t, (rows, columns, INNER))]
    multiply = ctypes.CDLL("libclblast.so.1").CLBlastSgemm
    assert multiply(*shape, c_float(1), *a, *b, c_float(0), *c, ctypes.byref(cl.queue), None) == 0
    product = (c_float * (rows * columns))()
    cl.read_into(c[0], product)
    return list(product)


numbers = [int(word) for word in sys.argv[1:]]
pairs = zip(numbers[::2], numbers[1::2], strict=True)
print(json.dumps([element for pair in pairs for element in product_of(*pair)]))
