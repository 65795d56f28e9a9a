"""A destination's controls: `digest`, `schedule`, `settings`, `pause`, `status` and `forget`."""
