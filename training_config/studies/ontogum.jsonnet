// Both papers' systems, and two later ones, on one small encoder: the main table of docs/results.md.
local small = { default_encoder:: 'sentence-transformers/all-MiniLM-L6-v2' };
local stronger = { encoder_name:: 'distilbert/distilroberta-base' };

(import 'study.libsonnet') + {
  title: 'Both papers on OntoGUM',
  baseline: 'c2f',
  findings: (import 'findings.libsonnet')($.systems),
  seeds: [1, 2, 3],
  systems: [
    $.system('c2f', (import '../c2f.jsonnet') + small),
    $.system('aa', (import '../aa.jsonnet') + small),
    $.system('ee', (import '../ee.jsonnet') + small),
    $.system('sc', (import '../sc.jsonnet') + small),
    $.system('cm', (import '../cm.jsonnet') + small),
    $.system('s2e', (import '../s2e.jsonnet') + small),
    $.system('lingmess', (import '../lingmess.jsonnet') + small),
    $.system('lingmess_random', (import '../lingmess_random.jsonnet') + small),
    $.system('lingmess_no_task_loss', (import '../lingmess_no_task_loss.jsonnet') + small),
    $.system('lingmess_cm', (import '../lingmess_cm.jsonnet') + small) { seeds: [1] },
    $.system('maverick', (import '../maverick.jsonnet') + small) { seeds: [1] },
    $.system('word_level', (import '../word_level.jsonnet') + small) { seeds: [1] },
    $.system('c2f_distilroberta', (import '../c2f.jsonnet') + stronger),
  ],
}
