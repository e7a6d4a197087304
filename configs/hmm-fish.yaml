# An HMM from tables, with an end state. `fish sleep` is NOUN VERB, with a joint probability of 0.21504.
model:
  type: hmm
  tables:
    start: {NOUN: 0.8, VERB: 0.2}
    transitions:
      NOUN: {NOUN: 0.1, VERB: 0.8}
      VERB: {NOUN: 0.2, VERB: 0.1}
    end: {NOUN: 0.1, VERB: 0.7}   # a tag's transitions and its end add up to 1
    emissions:
      NOUN: {fish: 0.8, sleep: 0.2}
      VERB: {fish: 0.4, sleep: 0.6}
output: ../runs/hmm-fish
