"""Inference over a linear chain of tags. B counts sentences, T words and K tags.

A path y has the score

    start[y_0] + sum_t emissions[t, y_t] + sum_t transitions[y_t-1, y_t] + end[y_last]

and the probability exp(score) / Z, where Z sums over all paths. A score of -inf forbids a move.

Read `torch_backend` first: it is the textbook. `forward`, `backward` and `viterbi` are the same on
NumPy arrays, made fast, and `posterior` builds on them; these need no torch. `triton_kernels` are
the same again for a GPU. `distribution` and `layer` are what users call.
"""
