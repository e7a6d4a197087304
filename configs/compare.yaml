# For `neuraltag benchmark`: does a BERT-CRF beat the baselines on this corpus?
#
# For files of your own:  neuraltag init train.conll --compare
# To leave a model out:   models.bert-crf=
data:
  corpus: ncbi-disease
models:
  hmm:
    model: {type: hmm}
  feature-crf:
    model: {type: features}
  bilstm-crf:
    model: {type: bilstm}
  minilm-crf:
    model: {type: transformer, pretrained: sentence-transformers/all-MiniLM-L6-v2}
  bert-crf:
    model: {type: transformer, pretrained: google-bert/bert-base-cased}
seeds: [0, 1, 2]
output: ../runs/compare
