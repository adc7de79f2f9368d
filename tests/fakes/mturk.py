"""A stand-in for Mechanical Turk, written from its API reference and botocore's model.

It enforces the maximums, patterns and enums that botocore leaves to the service.
"""

import re
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from html import escape
from urllib.parse import parse_qsl, urlencode
from xml.etree import ElementTree

import botocore.session

from tests.fakes.service import Refusal, Service

KEY_ID = "DUMMYKEYID"
OPERATIONS = {
    *("GetAccountBalance", "CreateQualificationType", "ListQualificationTypes", "CreateHIT"),
    *("AssociateQualificationWithWorker", "ListHITs", "GetHIT", "ListAssignmentsForHIT"),
    *("GetAssignment", "ApproveAssignment", "RejectAssignment", "SendBonus", "ListBonusPayments"),
    *("CreateAdditionalAssignmentsForHIT", "UpdateExpirationForHIT", "DeleteHIT"),
}
_NAMESPACE = (
    "{http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/"
    "ExternalQuestion.xsd}"
)
_LENGTHS = {"Title": 128, "Description": 2000, "Keywords": 1000, "RequesterAnnotation": 255}
_RANGES = {
    "LifetimeInSeconds": (30, 31_536_000),
    "AssignmentDurationInSeconds": (30, 31_536_000),
    "AutoApprovalDelayInSeconds": (0, 2_592_000),
    "MaxAssignments": (1, 10**9),
}
_DAY = 86_400


@cache
def _model():
    return botocore.session.get_session().get_service_model("mturk")


def _require(condition, message, code="InvalidParameterValue"):
    if not condition:
        body = {"Message": message, "TurkErrorCode": f"AWS.MechanicalTurk.{code}"}
        raise Refusal(400, {"__type": "RequestError"} | body)


def _validate(value, shape):
    if shape.type_name == "structure":
        for name, member in value.items():
            _validate(member, shape.members[name])
    elif shape.type_name == "list":
        for member in value:
            _validate(member, shape.member)
    else:
        rules, size = shape.metadata, len(value) if isinstance(value, str) else value
        _require(size <= rules.get("max", size), f"{shape.name} is over its maximum.")
        _require(value in rules.get("enum", [value]), f"{shape.name} has no such value.")
        _require(re.search(rules.get("pattern", ""), str(value)), f"{shape.name} is malformed.")


def _cents(dollars):
    return int(100 * Decimal(dollars))


def _with_fee(cents, assignments=1):
    fee = Decimal(cents) * (Decimal("0.4") if assignments >= 10 else Decimal("0.2"))
    return cents + max(1, int(fee.quantize(1, ROUND_HALF_UP)))


class FakeMTurk(Service):
    refusals = {
        "5xx": (500, {"__type": "ServiceFault", "Message": "Internal error"}),
        "throttled": (400, {"__type": "ThrottlingException", "message": "Rate exceeded"}),
        "bad keys": (400, {"__type": "UnrecognizedClientException", "message": KEY_ID}),
        "gone": (410, "<html>Gone</html>"),
    }

    def __init__(self, clock):
        self.hits, self.assignments, self.types, self.holders = {}, {}, {}, set()
        self.bonuses, self.tokens, self.returned, self.balance = [], {}, [], 10**6
        self.lag, self.review_lag = 0, 0  # Seconds until lists show a thing, and until review.
        super().__init__(clock)
        self.site = self.url

    def settings(self):
        return {"SAYSO_MTURK_URL": self.url, "SAYSO_MTURK_SITES": self.site}

    @property
    def _now(self):
        return self.clock.now().timestamp()

    # What workers do.

    def preview_link(self, hit):
        return f"{hit['url']}&assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId={hit['HITId']}"

    def accept(self, worker):
        """Their assignment and their link, or None if no HIT takes them."""
        with self.lock:
            self._tick()
            for key, hit in self.hits.items():
                own = [a for a in self.assignments.values() if a["HITId"] == key]
                has_place = len(own) < hit["MaxAssignments"] and hit["Expiration"] > self._now
                is_new = all(each["WorkerId"] != worker for each in own)
                if has_place and is_new and self._qualifies(worker, hit):
                    reused = [each for each in self.returned if each[1] == key][:1]
                    self.returned = [each for each in self.returned if each not in reused]
                    name = reused[0][0] if reused else self.new_id().upper()
                    ids = {"AssignmentId": name, "HITId": key, "WorkerId": worker}
                    deadline = self._now + hit["AssignmentDurationInSeconds"]
                    self.assignments[name] = ids | {"AssignmentStatus": None, "Deadline": deadline}
                    query = {"assignmentId": name, "hitId": key, "workerId": worker}
                    return name, f"{hit['url']}&{urlencode(query | {'turkSubmitTo': self.site})}"
        return None

    def _qualifies(self, worker, hit):
        return all(
            ((need["QualificationTypeId"], worker) in self.holders)
            == (need["Comparator"] == "Exists")
            for need in hit["QualificationRequirements"]
            if need["QualificationTypeId"] in self.types
        )

    def submit(self, key, **fields):
        with self.lock:
            self._tick()
            own = self.assignments.get(key)
            if not own or own["AssignmentStatus"] or not fields:
                return False
            answers = "".join(
                f"<Answer><FreeText>{escape(v)}</FreeText></Answer>" for v in fields.values()
            )
            own |= {"AssignmentStatus": "Submitted", "SubmitTime": self._now, "Answer": answers}
            return True

    def leave(self, key):
        self.returned.append((key, self.assignments.pop(key)["HITId"]))

    def _tick(self):
        for key, each in list(self.assignments.items()):
            hit = self.hits.get(each["HITId"])
            if not each["AssignmentStatus"] and each["Deadline"] < self._now:
                self.leave(key)
            elif each["AssignmentStatus"] == "Submitted" and (
                self._now > each["SubmitTime"] + hit["AutoApprovalDelayInSeconds"]
            ):
                self._pay_reward(each)
        for key in [
            k for k, hit in self.hits.items() if self._now > hit["CreationTime"] + 120 * _DAY
        ]:
            del self.hits[key]

    def _pay_reward(self, assignment):
        assignment["AssignmentStatus"] = "Approved"
        reward = _cents(self.hits[assignment["HITId"]]["Reward"])
        self.paid[assignment["WorkerId"], "reward", reward] += 1

    def _site(self, request):
        if request.path == "/mturk/externalSubmit" and request.method == "POST":
            fields = dict(parse_qsl(request.raw.decode()))
            is_taken = self.submit(fields.pop("assignmentId", ""), **fields)
            return (
                (200, "<h1>Submitted to the fake MTurk</h1>") if is_taken else (400, "<h1>No</h1>")
            )
        if not self.hits or request.path not in ("/preview", "/accept"):
            return 404, "<h1>No</h1>"
        link = self.preview_link(next(iter(self.hits.values())))
        link = self.accept(request.query["worker"])[1] if request.path == "/accept" else link
        frame = f'sandbox="allow-forms allow-scripts allow-same-origin" src="{escape(link)}"'
        accept = '<a href="/accept?worker=AWORKER1">Accept</a>'
        return 200, f'{accept}<br><iframe width="900" height="600" {frame}></iframe>'

    # The API.

    def operation(self, request):
        target = request.headers.get("X-Amz-Target", ".site")
        return target.removeprefix("MTurkRequesterServiceV20170117").removeprefix(".")

    def answer(self, name, request):
        if name == "site":
            return self._site(request)
        if f"Credential={KEY_ID}/" not in request.headers["Authorization"]:
            return self.refusals["bad keys"]
        self._tick()
        _validate(request.body, _model().operation_model(name).input_shape)
        return 200, getattr(self, f"_{name}")(**request.body) or {}

    def _page(self, key, rows, NextToken="0", MaxResults=10, **_):
        """Pages are short, and the first is empty."""
        page, size = int(NextToken), min(MaxResults, 4)
        shown = rows[(page - 1) * size :][:size] if page else []
        more = {"NextToken": str(page + 1)} if page * size < len(rows) else {}
        return {key: shown, "NumResults": len(shown)} | more

    def _listed(self, rows):
        return [row for row in rows if row["CreationTime"] + self.lag <= self._now]

    def _charge(self, cents):
        _require(
            cents <= self.balance, "This Requester has insufficient funds.", "InsufficientFunds"
        )
        self.balance -= cents

    def _once(self, token):
        seen = self.tokens.get(token)
        _require(not seen or seen[1] + _DAY < self._now, f"The idempotency token {token} was used.")

    def _hit(self, key):
        _require(key in self.hits, f"Hit {key} does not exist.", "HITDoesNotExist")
        return self.hits[key]

    def _assignment(self, key):
        own = self.assignments.get(key, {})
        _require(own.get("AssignmentStatus"), f"{key} does not exist.", "AssignmentDoesNotExist")
        return own

    def _GetAccountBalance(self):
        return {"AvailableBalance": f"{self.balance / 100:.2f}"}

    def _CreateQualificationType(self, Name, **_):
        is_new = all(each["Name"] != Name for each in self.types.values())
        _require(is_new, "You have already created a QualificationType with this name.")
        made = {
            "QualificationTypeId": self.new_id().upper(),
            "Name": Name,
            "CreationTime": self._now,
        }
        self.types[made["QualificationTypeId"]] = made
        return {"QualificationType": made}

    def _ListQualificationTypes(self, Query, **paging):
        rows = [each for each in self._listed(self.types.values()) if Query in each["Name"]]
        return self._page("QualificationTypes", rows, **paging)

    def _AssociateQualificationWithWorker(
        self, QualificationTypeId, WorkerId, IntegerValue, SendNotification=True
    ):
        _require(QualificationTypeId in self.types and not SendNotification, "Wrong qualification.")
        self.holders.add((QualificationTypeId, WorkerId))

    def _CreateHIT(self, UniqueRequestToken, **hit):
        if (seen := self.tokens.get(UniqueRequestToken)) and seen[1] + _DAY > self._now:
            _require(False, f'The HIT with ID "{seen[0]}" already exists.', "HitAlreadyExists")
        for name, most in _LENGTHS.items():
            _require(len(hit.get(name, "")) <= most, f"{name} is too long.")
        for name, (least, most) in _RANGES.items():
            _require(least <= hit[name] <= most, f"{name} is out of range.")
        needs = hit["QualificationRequirements"]
        _require(
            len(needs) <= 10 and all(len(n.get("LocaleValues", [])) <= 30 for n in needs), "Many."
        )
        try:
            question = ElementTree.fromstring(hit["Question"])
        except ElementTree.ParseError:
            _require(False, "There was an error parsing the XML.", "XMLParseError")
        url, height = (
            question.findtext(_NAMESPACE + name) for name in ("ExternalURL", "FrameHeight")
        )
        _require(
            url and url.startswith("https://") and height, "The XML is invalid.", "XMLParseError"
        )
        self._charge(
            hit["MaxAssignments"] * _with_fee(_cents(hit["Reward"]), hit["MaxAssignments"])
        )
        key = self.new_id().upper()
        self.hits[key] = hit | {
            "HITId": key,
            "url": url,
            "CreationTime": self._now,
            "HITStatus": "Assignable",
        }
        self.hits[key]["Expiration"] = self._now + hit["LifetimeInSeconds"]
        self.tokens[UniqueRequestToken] = key, self._now
        return self._GetHIT(key)

    def _GetHIT(self, HITId):
        return {"HIT": self._hit(HITId)}

    def _ListHITs(self, **paging):
        return self._page("HITs", self._listed(self.hits.values()), **paging)

    def _ListAssignmentsForHIT(self, HITId, **paging):
        self._hit(HITId)
        rows = [
            a for a in self.assignments.values() if a["HITId"] == HITId and a["AssignmentStatus"]
        ]
        return self._page("Assignments", rows, **paging)

    def _GetAssignment(self, AssignmentId):
        return {"Assignment": self._assignment(AssignmentId)}

    def _reviewable(self, key, statuses):
        own = self._assignment(key)
        state = "This operation can be called with a status of: "
        _require(
            self._now >= own["SubmitTime"] + self.review_lag,
            f"{state}null",
            "InvalidAssignmentState",
        )
        _require(own["AssignmentStatus"] in statuses, f"{state}Submitted", "InvalidAssignmentState")
        return own

    def _ApproveAssignment(self, AssignmentId, OverrideRejection=False):
        own = self._reviewable(AssignmentId, ["Submitted", *["Rejected"] * OverrideRejection])
        _require(self.balance >= 0, "This Requester has insufficient funds.", "InsufficientFunds")
        self._pay_reward(own)

    def _RejectAssignment(self, AssignmentId, RequesterFeedback):
        _require(0 < len(RequesterFeedback) <= 1024, "Give feedback.")
        self._reviewable(AssignmentId, ["Submitted"])["AssignmentStatus"] = "Rejected"

    def _SendBonus(self, UniqueRequestToken, **bonus):
        self._once(UniqueRequestToken)
        _require(
            self._assignment(bonus["AssignmentId"])["WorkerId"] == bonus["WorkerId"], "Not theirs."
        )
        self._charge(_with_fee(cents := _cents(bonus["BonusAmount"])))
        self.tokens[UniqueRequestToken] = "", self._now
        self.bonuses.append(bonus | {"CreationTime": self._now})
        self.paid[bonus["WorkerId"], "bonus", cents] += 1

    def _ListBonusPayments(self, AssignmentId, **paging):
        rows = [each for each in self._listed(self.bonuses) if each["AssignmentId"] == AssignmentId]
        return self._page("BonusPayments", rows, **paging)

    def _CreateAdditionalAssignmentsForHIT(
        self, HITId, NumberOfAdditionalAssignments, UniqueRequestToken
    ):
        self._once(UniqueRequestToken)
        hit, added = self._hit(HITId), NumberOfAdditionalAssignments
        is_allowed = added > 0 and not hit["MaxAssignments"] < 10 <= hit["MaxAssignments"] + added
        _require(is_allowed, "Cannot go to 10 or more.", "InvalidMaximumAssignmentsIncrease")
        self._charge(added * _with_fee(_cents(hit["Reward"])))
        hit["MaxAssignments"] += added
        self.tokens[UniqueRequestToken] = "", self._now

    def _UpdateExpirationForHIT(self, HITId, ExpireAt):
        hit = self._hit(HITId)
        _require(hit.get("asked") != ExpireAt, "The idempotency token has already been used.")
        hit |= {"asked": ExpireAt, "Expiration": max(ExpireAt, self._now - 1)}

    def _DeleteHIT(self, HITId):
        hit = self._hit(HITId)
        own = [
            each["AssignmentStatus"] for each in self.assignments.values() if each["HITId"] == HITId
        ]
        is_over = hit["Expiration"] < self._now or len(own) == hit["MaxAssignments"]
        _require(hit["HITStatus"] != "Disposed", "This HIT is in the state 'Disposed'.")
        _require(is_over and {*own} <= {"Approved", "Rejected"}, "The HIT is not 'Reviewable'.")
        hit["HITStatus"] = "Disposed"
