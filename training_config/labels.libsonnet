// Classifiers for the labels of OntoGUM and GUM. A config adds them to `model.classifiers`.
{
  // Penn Treebank tags, with the additions of OntoNotes and the English Web Treebank.
  xpos: {
    type: 'word',
    labels: std.split(
      "$ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW GW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS " +
      'NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX ``',
      ' '
    ),
  },
  entity_type: {
    type: 'mention',
    labels: std.split('abstract animal event object organization person place plant substance time', ' '),
  },
}
