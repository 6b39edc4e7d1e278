"""The tests of one machine's registry and jobs, with this folder's fixtures."""

from tests.jobs.test_jobs import *  # noqa: F403
from tests.registry.test_copy import *  # noqa: F403
from tests.registry.test_registry import *  # noqa: F403
