import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "judgments.settings")
_django = get_wsgi_application()

from judgments.web.express import with_express_answers  # noqa: E402  It needs Django set up.

application = with_express_answers(_django)
