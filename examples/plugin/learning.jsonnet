(import '../../training_config/c2f.jsonnet') + { model+: { router: 'learned', refiner: 'anaphoric' } }
