// Systems are scored on COREF_TEST, or else on the validation data.
{
  system(name, config):: { name: name, config: config },
  seeds: [1, 2, 3, 4, 5],
  test_data: std.extVar('COREF_TEST'),
}
