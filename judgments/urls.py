from django.urls import include, path
from django.views.generic import RedirectView

from judgments.admin.site import site

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", site.urls),
    path("", include("judgments.web.urls")),
]
