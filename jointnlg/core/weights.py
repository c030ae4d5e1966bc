"""Networks' weights as safetensors."""

import numpy as np
from numpy.typing import NDArray

from jointnlg.core.extras import require
from jointnlg.core.validation import DamageError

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
