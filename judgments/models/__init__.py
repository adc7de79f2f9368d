"""A file per subject. Rules that must hold under a race are constraints in the database."""

from judgments.models.accounts import Membership, Project, User
from judgments.models.coverage import Coverage
from judgments.models.imports import ImportedResults
from judgments.models.jobs import Job
from judgments.models.materials import Dataset, Item, Recording, RoundTrip, Stimulus, Translation
from judgments.models.participation import (
    Exclusion,
    Judgment,
    Participant,
    Participation,
    Profile,
    Trial,
)
from judgments.models.studies import AddedSet, StimulusList, Study

__all__ = [
    "AddedSet",
    "Coverage",
    "Dataset",
    "Exclusion",
    "ImportedResults",
    "Item",
    "Job",
    "Judgment",
    "Membership",
    "Participant",
    "Participation",
    "Profile",
    "Project",
    "Recording",
    "RoundTrip",
    "Stimulus",
    "StimulusList",
    "Study",
    "Translation",
    "Trial",
    "User",
]
