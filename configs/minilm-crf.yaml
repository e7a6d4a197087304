# A six-layer encoder with a CRF: several times quicker than BERT-base, and a fair start on a CPU.
data:
  corpus: ncbi-disease
model:
  type: transformer
  pretrained: sentence-transformers/all-MiniLM-L6-v2   # its learning rate follows from its width
output: ../runs/minilm-crf
