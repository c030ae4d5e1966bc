"""Stored weights: a network's as safetensors, and a table's as text within JSON."""

import binascii
import math
import zlib
from base64 import b64decode, b64encode

import numpy as np
from numpy.typing import NDArray

from jointnlg.core.extras import require
from jointnlg.core.validation import DamageError, expect

Arrays = dict[str, NDArray[np.float32]]


def to_safetensors(arrays: Arrays) -> bytes:
    from safetensors.numpy import save

    return save(arrays)


def from_safetensors(data: bytes) -> Arrays:
    require("neural", "a neural model", "safetensors")
    from safetensors import SafetensorError
    from safetensors.numpy import load

    try:
        arrays = load(data)
    except SafetensorError as error:
        raise DamageError(str(error)) from None
    if not all(each.dtype == np.float32 and np.isfinite(each).all() for each in arrays.values()):
        raise DamageError("the weights are not all finite 32-bit numbers")
    return arrays


def to_text(numbers: NDArray[np.float32]) -> str:
    """Return an array as little-endian 32-bit floats, deflated, in base 64."""
    return b64encode(zlib.compress(numbers.astype("<f4").tobytes(), 1)).decode()


def from_text(text: str, shape: tuple[int, ...]) -> NDArray[np.float32]:
    size = 4 * math.prod(shape)
    try:
        data = zlib.decompressobj().decompress(b64decode(text.encode()), size + 1)
    except (binascii.Error, zlib.error) as error:
        raise DamageError(f"a table's numbers cannot be read: {error}") from None
    expect(len(data) == size, "a table's numbers are incomplete")
    found = np.frombuffer(data, "<f4").reshape(shape)
    expect(np.isfinite(found).all(), "a weight is not finite")
    return found
