"""A file per subject. Rules that must hold under a race are constraints in the database."""

from judgments.models.accounts import Membership, Project, User
from judgments.models.imports import ImportedResults
from judgments.models.jobs import Job
from judgments.models.materials import Dataset, Item, RoundTrip, Stimulus
from judgments.models.participation import Judgment, Participant, Participation, Trial
from judgments.models.studies import StimulusList, Study

__all__ = [
    "Dataset",
    "ImportedResults",
    "Item",
    "Job",
    "Judgment",
    "Membership",
    "Participant",
    "Participation",
    "Project",
    "RoundTrip",
    "Stimulus",
    "StimulusList",
    "Study",
    "Trial",
    "User",
]
