// LingMess's ablation with meaningless categories.
(import 'lingmess.jsonnet') + { model+: { router: { type: 'random' } } }
