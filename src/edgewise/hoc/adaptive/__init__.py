"""The strong preset's descriptor, whose words are learnt on the user's own images."""
