"""Whether this installation is working, for a load balancer or a monitor."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judgments.domain.installation import workers_are_alive


@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Answers can be stored without any worker, so only ``?strict`` fails for want of one."""
    try:
        found = {"database": True, "workers": workers_are_alive()}
    except Error:
        found = {"database": False, "workers": False}
    return JsonResponse(
        found, status=200 if found["workers" if "strict" in request.GET else "database"] else 503
    )
