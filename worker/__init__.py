"""The Celery worker: the app, its thin tasks, and the process that runs them."""
