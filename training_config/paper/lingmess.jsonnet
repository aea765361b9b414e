// LingMess: start-to-end with an expert for each of six categories.
(import 's2e.jsonnet') + { hidden_size:: 2048, model+: { router: { type: 'lingmess' } } }
