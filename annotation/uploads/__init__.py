"""Files sent from the browser: kept, previewed, and then imported by a worker."""
