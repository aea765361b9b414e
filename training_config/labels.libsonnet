// Classifiers for the labels of OntoGUM, GUM and CorefUD. A config adds them to `model.classifiers`.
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
  upos: {
    type: 'word',
    labels: std.split('ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X', ' '),
  },
  // The relations of Universal Dependencies, with the subtypes of its English treebanks.
  deprel: {
    type: 'word',
    hidden_size: 256,
    labels: std.split(
      'acl acl:relcl advcl advcl:relcl advmod amod appos aux aux:pass case cc cc:preconj ccomp ' +
      'compound compound:prt conj cop csubj csubj:outer csubj:pass dep det det:predet discourse ' +
      'dislocated expl fixed flat goeswith iobj list mark nmod nmod:desc nmod:poss nmod:unmarked ' +
      'nsubj nsubj:outer nsubj:pass nummod obj obl obl:agent obl:unmarked orphan parataxis punct ' +
      'reparandum root vocative xcomp',
      ' '
    ),
  },
  // A corpus with trees gets these two from its option `derive_syntax`.
  number: { type: 'word', labels: ['Sing', 'Plur', 'none'] },
  head: { type: 'mention_head' },
  // Whether a verb stands for its dropped subject. It needs the reader's `zeros_on_verbs`.
  zero: { type: 'mention', labels: ['none', 'nsubj'], unmarked: 'none' },
  entity_type: {
    type: 'mention',
    labels: std.split('abstract animal event object organization person place plant substance time', ' '),
  },
}
