"""From a corpus to a checkpoint. `trainer.train` is the way in."""
