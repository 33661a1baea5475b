"""Accepting findings into the baseline, which the engine reads. It has no rules."""

# The files of other secret scanners, whose entries `allow --import` carries over.
GITLEAKS_IGNORE, GITLEAKS_CONFIG, DETECT_SECRETS = ".gitleaksignore", ".gitleaks.toml", ".secrets.baseline"
