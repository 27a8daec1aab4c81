"""Ready experiments, which `olgame run` plays by name."""
