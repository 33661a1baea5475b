"""What every other part uses: the model, errors, limits, paths and the config."""
