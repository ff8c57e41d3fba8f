"""Recipes, networks and the fit loop: the only importer of TensorFlow."""
