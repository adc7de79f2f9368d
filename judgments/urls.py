from django.urls import include, path
from django.views.generic import RedirectView

from judgments.admin.site import site
from judgments.web.health import health

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("health/", health),
    path("health", health),
    path("admin/", site.urls),
    path("", include("judgments.web.urls")),
]
