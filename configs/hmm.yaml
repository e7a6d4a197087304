# The baseline: a hidden Markov model, counted in a few seconds. It has nothing to tune.
data:
  corpus: ud-english-ewt
model:
  type: hmm
output: ../runs/hmm
