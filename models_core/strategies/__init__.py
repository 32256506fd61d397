"""The ways of making ranked lists from a checkpoint's parts. The catalogue names one a system."""
