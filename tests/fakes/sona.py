"""A stand-in for SONA's server-side credit, written from its researcher guide."""

from tests.fakes.service import SECRET, Service

_REPLY = (
    '<WebstudyCreditResponse xmlns="http://schemas.datacontract.org/2004/07/emsdotnet.sonasystems">'
    '<WebstudyCreditResult xmlns:a="urn:a" xmlns:i="http://www.w3.org/2001/XMLSchema-instance">'
    "{}</WebstudyCreditResult></WebstudyCreditResponse>"
)


def _error(text):
    errors = f'<a:Errors xmlns:b="urn:b"><b:string>{text}</b:string></a:Errors>'
    return 200, _REPLY.format(f'{errors}<a:Result i:nil="true"/>')


class FakeSona(Service):
    refusals = {
        "5xx": (503, "<html>Down</html>"),
        "throttled": (429, "<html>Slow down</html>"),
        "bad keys": _error(f"The credit token {SECRET} is invalid."),
        "not granted": (
            200,
            _REPLY.format("<a:Result><a:credit_status>N</a:credit_status></a:Result>"),
        ),
    }

    def __init__(self, clock):
        self.signed_up = set()
        super().__init__(clock)

    def settings(self):
        return {"SAYSO_SONA_URL": self.url}

    def operation(self, request):
        return "credit"

    def answer(self, name, request):
        if (request.method, request.path) != ("GET", "/services/SonaAPI.svc/WebstudyCredit"):
            return 405, "<html>Method not allowed</html>"
        code = request.query["survey_code"]
        if (request.query["experiment_id"], request.query["credit_token"]) != ("7", SECRET):
            return self.refusals["bad keys"]
        if code not in self.signed_up:
            return _error(f"Survey code {code} is invalid.")
        if self.paid[code, "reward", 0]:
            return _error("Credit has already been granted.")
        self.paid[code, "reward", 0] += 1
        granted = "<a:Result><a:credit_status>G</a:credit_status></a:Result>"
        return 200, _REPLY.format(f'<a:Errors i:nil="true"/>{granted}')
