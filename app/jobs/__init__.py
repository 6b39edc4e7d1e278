"""Training jobs: records in the catalog, fits in processes of their own, here or on Celery."""

from app.jobs.fitter import fit_threads
from app.jobs.jobs import Jobs, Upload

__all__ = ["Jobs", "Upload", "fit_threads"]
