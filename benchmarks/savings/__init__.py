"""How many judgments a study with a goal saves, and whether it keeps its error rates."""
