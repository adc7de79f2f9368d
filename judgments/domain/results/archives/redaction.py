"""Keep people's IDs, and if need be licensed sentences, out of an archive."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from judgments.domain.results.archives.stand_ins import StandIns
from judgments.domain.results.methods_text import RETURNED
from judgments.models import Exclusion, Profile, Study, Submission
from sayso.spec.analysis_plan import AnalysisPlan
from sayso.spec.checking import revised
from sayso.spec.study import StudySpec

# Mail and IP addresses, Prolific's and MTurk's IDs, and a participant's secret link.
_TELLING = (
    r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[0-9a-f]{24}\b"
    r"|\b(?-i:A(?=[A-Z]*\d)[0-9A-Z]{11,20})\b|/p/[\w-]{20,}"
)
RESEARCHER = "a researcher"
_WITH_SENTENCES = "withheld with the sentences"
_BY_HAND = "Excluded by a researcher."
_SHORTEST_ID = 4


class Redactor:
    def __init__(self, study: Study, *, withhold: bool, free_text: bool) -> None:
        self.withholds, self._free_text = withhold, free_text
        self._kinds = {question.name: question.kind for question in study.spec.questionnaire}
        known = {name for name in self._ids(study) if len(name) >= _SHORTEST_ID}
        patterns = (rf"\b{re.escape(name)}\b" for name in sorted(known, key=len, reverse=True))
        self._telling = re.compile("|".join([_TELLING, *patterns]), re.I)
        self._stand_ins = StandIns(study) if withhold else None
        self._amended_for = list(study.amendments.values_list("reason", flat=True))
        by_hand = Exclusion.objects.filter(participation__study=study, rule="")
        by_hand = by_hand.exclude(reason=RETURNED)  # It is ours, and the methods go by it.
        self._by_hand = sorted(set(by_hand.values_list("reason", flat=True)), key=len, reverse=True)

    def _ids(self, study: Study) -> Iterable[str]:
        submissions = Submission.objects.filter(recruitment__study=study)
        for pair in submissions.values_list("worker", "remote_id"):
            yield from pair
        typed = [name for name, kind in self._kinds.items() if kind == "identifier"]
        profiles = Profile.objects.filter(participation__study=study)
        for background in profiles.values_list("background", flat=True) if typed else []:
            yield from (str(background.get(name) or "").strip() for name in typed)

    def typed(self, text: str) -> str:
        """What a person wrote, less anything in it that looks like an ID or an address."""
        return self._telling.sub("[removed]", text)

    def reasons(self, text: str) -> str:
        """A rule's reason is ours; a researcher's is free text, and may name the person."""
        if not self._free_text:
            for reason in filter(None, self._by_hand):
                text = re.sub(rf"(?<!\S){re.escape(reason)}(?!\S)", _BY_HAND, text)
        return self.typed(text)

    def comment(self, text: str) -> str:
        return self.typed(text) if self._free_text else ""

    def background(self, replies: dict[str, object]) -> dict[str, object]:
        allowed = ["choice", "multiple", "number"]
        if self._free_text:
            allowed.append("text")
        return {
            name: self.typed(str(reply)) if reply and self._kinds[name] == "text" else reply
            for name, reply in replies.items()
            if self._kinds.get(name) in allowed
        }

    def answer(self, typed: str) -> str:
        """A typed answer to a trial is data, so it is there without ``free_text`` too."""
        return self.typed(self._stand_ins.answer(typed) if self._stand_ins else typed)

    def amendment_reason(self, reason: str) -> str:
        """It is likely to quote the sentence that it corrects."""
        return _WITH_SENTENCES if self.withholds else self.typed(reason)

    def plan(self, plan: dict[str, Any]) -> dict[str, Any]:
        """A plan of analysis quotes the reasons for amendments."""

        def redacted(text: str) -> str:
            for reason in sorted(self._amended_for, key=len, reverse=True):
                text = text.replace(f"“{reason}”", f"“{self.amendment_reason(reason)}”")
            return text

        facts = {name: list(map(redacted, texts)) for name, texts in plan["facts"].items()}
        return plan | {"remarks": list(map(redacted, plan["remarks"])), "facts": facts}

    def sentence(self, text: str) -> str:
        return self._stand_ins.sentence(text) if self._stand_ins else text

    def options(self, cell: str) -> str:
        return self._stand_ins.options(cell) if self._stand_ins else cell

    def level(self, column: str, cell: str) -> str:
        return self._stand_ins.level(column, cell) if self._stand_ins else cell

    def stimulus(self, text: str, levels: Mapping[str, str]) -> dict[str, Any]:
        cells = {column: self.level(column, cell) for column, cell in levels.items()}
        return {"text": self.sentence(text), "levels": cells}

    def spec(self, spec: StudySpec) -> StudySpec:
        sentences = (setting for setting in spec.settings() if setting.traits.is_sentence)
        changes = {setting.key: self.sentence(setting.value) for setting in sentences}
        return revised(spec, changes | {("analysis",): self.analysis(spec.analysis).dump()})

    def analysis(self, plan: AnalysisPlan) -> AnalysisPlan:
        """Its tables, labels and hypotheses may all quote sentences, and need the real ones."""
        return AnalysisPlan() if self.withholds else plan
