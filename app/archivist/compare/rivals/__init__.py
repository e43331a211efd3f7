"""Ranking pairs of entries by how likely they are to contradict each other, without deciding whether they do."""
