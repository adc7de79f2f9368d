"""The published studies that the participants' browser tests take. Runs in the server's shell."""

from sayso.io.export import csv_lines
from tests.factories import add_recordings, make_dataset, make_project, make_study, materials_csv

AWKWARD = [
    '<b>Bold</b> & </script><img src=x onerror="alert(1)">',
    'Well, she said "no";\nthen, he left.',
    "ذهب الولد إلى المدرسة (3 مرات).",
    "=1+1",
]
CUED = b"""item,role,kind,context,question,options,answer,expected,feedback,text
1,practice,,,,,,no,A verb is missing.,The dog the cat.
2,,starred,It was late at night.,Who left?,Ann|Bo,Bo,,,Bo | left early.
2,,unmarked,It was late at night.,Who left?,Ann|Bo,Bo,,,Bo | left early!
3,filler,,,Did it rain?,,yes,yes,,It rained."""


def build():
    project = make_project()

    def study(slug, content, **settings):
        dataset = make_dataset(project, content)
        if "audio" in slug:
            add_recordings(dataset, seconds=0.4)
        make_study(dataset=dataset, slug=slug, completion_code="THANKS42", **settings)

    short = materials_csv(items=2, fillers=0)
    study("rough", materials_csv(), likert=7)
    study("confidence", short)
    study("yes-no", short, task="yes_no")
    study("likert", short, task="likert", labels=["−2", "−1", "0", "+1", "+2"])
    study("slider", short, task="slider")
    study("choice", short, task="forced-choice", pair_factor="kind")
    study("magnitude", short, task="magnitude", reference="A middling one.")
    study("deadline", short, deadline_ms=700)
    study("flashed", short, task="yes_no", presentation="timed", word_ms=60)
    study("cued", CUED, task="yes_no", shuffle=False, break_every=1)
    study(
        "paced", CUED, task="yes_no", shuffle=False, presentation="self_paced", gives_feedback=False
    )
    study(
        "audio",
        b"item,audio,text\n1,a,Hidden one.\n2,b,Hidden two.",
        likert=5,
        presentation="audio",
    )
    awkward = "".join(csv_lines(["item", "text"], enumerate(AWKWARD))).encode()
    study("awkward", awkward, task="slider", language="ar", shuffle=False)
