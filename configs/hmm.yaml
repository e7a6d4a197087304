# The baseline: a hidden Markov model, counted in a second.
data:
  corpus: ud-english-ewt
  # unlabelled: raw.txt   # go on with Baum-Welch, on a sentence to a line
model:
  type: hmm
  # order: 2              # tag trigrams
output: ../runs/hmm
