"""Featurizers turn sentences into the NumPy arrays that an encoder takes. None imports torch."""
