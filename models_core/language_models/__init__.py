"""Language models as systems: behind a chat endpoint, or loaded with Transformers."""
