"""Training. `run` goes from a config to a model folder; only the neural models need Lightning."""
