// LingMess's ablation with only the loss of the summed scores.
(import 'lingmess.jsonnet') + { model+: { task_loss: false } }
