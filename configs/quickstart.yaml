# A small BERT-CRF on the sample that comes with neuraltag. The sample is model-written and
# model-labelled: its scores show that training works, and say nothing about real text.
data:
  corpus: sample
model:
  type: transformer
  pretrained: sentence-transformers/all-MiniLM-L6-v2
training:
  epochs: 5
output: ../runs/quickstart
