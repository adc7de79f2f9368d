import pytest
from django.core.cache import cache
from hypothesis import settings

from tests import factories

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture
def project(db):
    return factories.make_project()


@pytest.fixture
def owner(client, project):
    """A browser in which the project's owner is signed in."""
    cache.clear()
    client.force_login(project.memberships.get().user)
    return client
