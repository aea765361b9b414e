// Cluster merging in easy-first order.
(import 'c2f.jsonnet') + { model+: { merger: $.merger_options { type: 'easy_first' } } }
