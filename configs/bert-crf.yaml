# BERT-base with a CRF, for disease names in PubMed abstracts.
data:
  corpus: ncbi-disease        # or your own files: train, and optionally dev and test
model:
  type: transformer
  pretrained: google-bert/bert-base-cased   # any encoder on the Hub, or a folder
  head: crf                   # or softmax
output: ../runs/bert-crf      # paths are relative to this file
