// LingMess: start-to-end with an expert for each of six categories.
(import 's2e.jsonnet') + { model+: { router: { type: 'lingmess' } } }
