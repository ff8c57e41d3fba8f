"""Imports TensorFlow for a child process: on one thread, and without the extras that no fit uses."""

import gc
import os
import sys
from functools import partial

import numpy as np

# TensorFlow and Keras import these if they can, which is a third of their start-up.
_EXTRAS = ("pandas", "scipy", "sklearn", "matplotlib", "h5py", "jax")


def _import_tensorflow() -> None:
    os.environ |= {"KERAS_BACKEND": "tensorflow", "CUDA_VISIBLE_DEVICES": "-1", "TF_CPP_MIN_LOG_LEVEL": "3"}
    hidden = [name for name in _EXTRAS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    # TensorFlow 2.22 sets an attribute on this, and fails to load where it is a built-in, as in numpy 2.6.
    np.issubdtype = partial(np.issubdtype)
    gc.disable()  # The import makes very many objects, and no garbage worth looking for.
    try:
        import tensorflow as tf
    finally:
        gc.freeze()
        gc.enable()
        for name in hidden:
            del sys.modules[name]
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)


_import_tensorflow()
