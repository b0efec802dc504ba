"""``df.rouge.audit``: what is wrong with the outputs, before anyone reads a mean."""
