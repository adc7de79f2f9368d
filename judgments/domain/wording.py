"""Starting texts for a new study, which the researcher then edits."""

from judgments.models import Study

QUESTIONS = {
    Study.Task.YES_NO: "Is this an acceptable sentence?",
    Study.Task.LIKERT: "How natural is this sentence?",
}
LIKERT_ENDS = ("Completely unnatural", "Completely natural")

CONSENT = """\
You are invited to take part in a study of how people judge sentences.

We record your answers and how long each one takes. We do not ask for your name. Taking part is \
voluntary, and you can stop at any time by closing this page; the answers given until then \
are kept."""

INSTRUCTIONS = """\
You will read sentences one at a time. Judge each by whether it sounds like something that a \
fluent speaker could say, and not by the rules that you learnt at school or by whether it is true.

There are no right or wrong answers. Go with your first impression."""
