"""Work for Celery workers. The database is the truth; a message carries only the id of a job."""
