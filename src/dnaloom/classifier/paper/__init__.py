"""The method of Su et al. 2023. See docs/classifier-paper.md."""
