"""How tests put faulty_layer.c over PoCL."""

from pathlib import Path

from support.harness import BUILD, POCL

# The same PoCL by its full path, which is how the layer tells the faulty side from the sound one.
FAULTY = str(next(Path("/usr/lib").glob(f"*/{Path(POCL).read_text().strip()}")))
LAYER = BUILD / "tests/libfaulty_layer.so"
# This puts the layer between the recorder and the driver, so that its own reads are not recorded.
UNDER_THE_RECORDER = ["sh", "-c", 'OPENCL_LAYERS=$0:$OPENCL_LAYERS exec "$@"', LAYER]
