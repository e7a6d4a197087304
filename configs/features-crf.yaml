# A CRF over spelling and neighbours, as CRFsuite is used. It trains in seconds.
data:
  corpus: ncbi-disease
model:
  type: features
  # templates: [default, lower@-2 lower@-1]   # the built-in features, and a pair of words
  # word_lists: {diseases: diseases.txt}      # a phrase on each line
  # l1: 0.5                                   # drops most features, for a small model
output: ../runs/features-crf
