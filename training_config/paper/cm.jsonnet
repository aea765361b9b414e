// Coarse-to-fine with cluster merging (CM).
(import 'c2f.jsonnet') + { model+: { merger: $.merger_options { type: 'sequential' } } }
