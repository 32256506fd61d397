"""The Django project, and the `rejoinder` command."""
