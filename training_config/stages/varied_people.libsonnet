// Mixed into a stage with WinoGrande, it teaches that a first name has a gender and a role has none.
{
  data_loader+: {
    // They come first, because they find names by their capitals.
    augmentations: [
      { type: 'swap_one_gender', probability: 0.4 },
      { type: 'roles_for_names', probability: 0.25 },
    ] + super.augmentations,
  },
}
