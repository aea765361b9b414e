// The corpus needs the column xpos, as OntoGUM and OntoNotes have it.
(import '../../training_config/c2f.jsonnet') + { model+: { router: 'tags' } }
