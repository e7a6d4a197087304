# What a CRF adds to a small transformer, over three seeds: neuraltag benchmark configs/heads.yaml
data:
  corpus: ncbi-disease
models:
  crf:
    model: {type: transformer, pretrained: sentence-transformers/all-MiniLM-L6-v2}
  softmax:
    model: {type: transformer, pretrained: sentence-transformers/all-MiniLM-L6-v2, head: softmax}
seeds: [0, 1, 2]
output: ../runs/heads
