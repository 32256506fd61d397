from django.core.wsgi import get_wsgi_application

from rejoinder import startup, wal

startup.load_django()
application = get_wsgi_application()
wal.checkpoint_in_background()
