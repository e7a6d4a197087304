# An HMM from tables, where what is left out is 0. `moo hello quack` is COW DUCK DUCK, with a joint
# probability of 0.00648.
model:
  type: hmm
  tables:
    start: {COW: 1}
    transitions:
      COW: {COW: 0.5, DUCK: 0.3}
      DUCK: {COW: 0.3, DUCK: 0.5}
    end: {COW: 0.2, DUCK: 0.2}
    emissions:
      COW: {moo: 0.9, hello: 0.1}
      DUCK: {hello: 0.4, quack: 0.6}
output: ../runs/hmm-cow
