"""Training the feature model: one `objective`, under `adagrad` or `lbfgs`."""
