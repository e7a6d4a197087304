# An HMM from tables, which needs no data. `the dog runs` is DET NOUN VERB, with a joint
# probability of 0.169344. What a row of emissions lacks of 1 belongs to words that no row lists.
model:
  type: hmm
  tables:
    start: {DET: 0.7, NOUN: 0.2, VERB: 0.1}
    transitions:
      DET: {DET: 0.1, NOUN: 0.8, VERB: 0.1}
      NOUN: {DET: 0.1, NOUN: 0.3, VERB: 0.6}
      VERB: {DET: 0.5, NOUN: 0.4, VERB: 0.1}
    emissions:
      DET: {the: 0.9}
      NOUN: {dog: 0.7, runs: 0.2}
      VERB: {dog: 0.1, runs: 0.8}
output: ../runs/hmm-dog
