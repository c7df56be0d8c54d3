"""Careful loops over a threshold in OpenCV: all that comes before the threshold is done once."""

import os
from typing import Any

import cv2
import numpy as np

from rows import Rows, Values, print_rows

# OpenCV takes only GPUs unless it is told otherwise.
os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":ALL:0")
if not cv2.ocl.useOpenCL():
    raise SystemExit("OpenCV found no OpenCL device")

SQUARE = np.ones((3, 3), np.uint8)


def blurred_picture(seed: int, height: int, width: int, window: int) -> Any:
    colours = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    grey = cv2.cvtColor(cv2.UMat(colours), cv2.COLOR_BGR2GRAY)
    return cv2.GaussianBlur(grey, (window, window), 1.3)


def mask(picture: Any, level: float) -> Any:
    return cv2.threshold(picture, level, 255, cv2.THRESH_BINARY)[1]


def area(picture: Any) -> float:
    return float(cv2.sumElems(picture.get())[0])


def pictures(levels: Values) -> Rows:
    """Five pictures of 640 by 480 are blurred, shrunk, masked and dilated."""
    shrunk = [cv2.resize(blurred_picture(seed, 480, 640, 5), (400, 300)) for seed in range(5)]
    for level in levels:
        yield [area(cv2.dilate(mask(picture, level), SQUARE)) for picture in shrunk]


def cells(levels: Values) -> Rows:
    """One picture of 1,024 by 1,024 is blurred, masked and opened."""
    picture = blurred_picture(0, 1024, 1024, 7)
    for level in levels:
        yield [area(cv2.morphologyEx(mask(picture, level), cv2.MORPH_OPEN, SQUARE))]


print_rows(pictures, cells)
