"""A pipeline plus counting rules: scorers, profiles, signatures, and scoring whole frames."""
