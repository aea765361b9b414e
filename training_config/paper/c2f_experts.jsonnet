// Coarse-to-fine with LingMess's experts. Neither paper tried it.
(import 'c2f.jsonnet') + { model+: { router: { type: 'lingmess' } } }
