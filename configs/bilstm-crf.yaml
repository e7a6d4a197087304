# A BiLSTM-CRF over words and their characters, for parts of speech in English web text.
#
# For another corpus, override its name:  data.corpus=ncbi-disease
# For files of your own:                  data.corpus= data.train=train.txt data.test=test.txt
data:
  corpus: ud-english-ewt
  # tag_column: xpos          # CoNLL-U is read for UPOS unless told otherwise
model:
  type: bilstm
  # vectors: glove.6B.100d.txt   # GloVe, word2vec or fastText, as text
output: ../runs/bilstm-crf
