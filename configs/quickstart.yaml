# For `neuraltag benchmark`: four models on the sample that comes with neuraltag. The sample is
# model-written and model-labelled: its scores show that training works, and say nothing about real
# text. One seed keeps it quick; use three or more to learn which differences are real.
data:
  corpus: sample
models:
  hmm:
    model: {type: hmm}
  feature-crf:
    model: {type: features}
  bilstm-crf:
    model: {type: bilstm}
  bert-crf:
    model: {type: transformer, pretrained: sentence-transformers/all-MiniLM-L6-v2}
    training: {epochs: 5}
seeds: [0]
output: ../runs/quickstart
