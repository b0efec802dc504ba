"""The steps that a pipeline is built of: normalizers, splitters, tokenizers and filters."""
