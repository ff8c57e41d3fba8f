"""Training, and the only importer of TensorFlow, which loads in child processes.

There are two kinds of model. `point_training` and `range_training` hold the steps of each in the parent
process, and `point_fit` and `range_fit` those in the child. Both kinds use `jobs`, `loop` and `scoring`.
"""

STARTUP = "stocktui.engine.training.startup"  # The module that a child imports before its first fit.
