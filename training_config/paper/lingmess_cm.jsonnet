// LingMess with cluster merging. Neither paper tried it.
(import 'lingmess.jsonnet') + { model+: { merger: $.merger_options { type: 'sequential' } } }
