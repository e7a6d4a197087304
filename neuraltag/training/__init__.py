"""From a config to a model folder. Read `run`, which checks, and then `fitting`, which trains.

A neural model trains in `loop` and `module`, under Lightning. The packages `hmm` and `sparse`
train the other two, under the plain loop of `epochs`.
"""
