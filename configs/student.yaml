# A six-layer student of the model that configs/bert-crf.yaml trains.
data:
  corpus: ncbi-disease
  # unlabelled: abstracts.txt   # raw text of the same kind, which the teacher tags
model:
  type: transformer
  pretrained: sentence-transformers/all-MiniLM-L6-v2
training:
  teacher: ../runs/bert-crf
  epochs: 5
output: ../runs/student
