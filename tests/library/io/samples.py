"""Small, made-up files in each tool's format."""

import io
import json
import zipfile

import xlsxwriter

HASH = "0123456789abcdef" * 2
FIRST = f"1772445600,{HASH}"


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def ods(rows):
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows
    )
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    table = (
        f'<office:spreadsheet><table:table table:name="S">{body}</table:table></office:spreadsheet>'
    )
    body = f"<office:body>{table}</office:body>"
    content = f"<office:document-content {spaces}>{body}</office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(
        {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    )


IBEX_ROWS = [
    f"{FIRST},AcceptabilityJudgment,4,0,bare,1,Well%2C is 50%25 enough?",
    f"{FIRST},AcceptabilityJudgment,4,0,bare,1,Acceptable?,Yes,NULL,1420",
    f"{FIRST},Question,4,1,bare,1,How confident are you?,Very confident,NULL,500",
    f"1772449999,{HASH},AcceptabilityJudgment,9,0,filler,NULL,It rain.",
    f"1772449999,{HASH},AcceptabilityJudgment,9,0,filler,NULL,Acceptable?,No,NULL,900",
    f"1772449999,{HASH},Question,9,1,filler,NULL,How confident are you?,Not confident,NULL,400",
]
_SEVEN = ["Time", "Hash", "Controller name", "Item number", "Element number", "Type", "Group"]
_ASKED = ["Question (NULL if none)", "Answer", "Whether or not answer was correct", "Time taken"]
_NAMES = [["Sentence (or sentence MD5)"], _ASKED, _ASKED] * 2


def ibex(style):
    lines = ["#", "# Results on Monday.", f"{FIRST},Form,0,0,intro,NULL,comment,Two", "lines"]
    if style == "groups":
        lines.append("# The lines below this comment are in groups of 3.")
        for place, names in enumerate(_NAMES[:3], 1):
            lines += [
                f"# Line {place}:",
                *(f"#     Col. {n}: {x}." for n, x in enumerate(_SEVEN + names, 1)),
            ]
    for row, names in zip(IBEX_ROWS, _NAMES, strict=True):
        if style == "numbered":
            lines.append("# Columns below this comment are as follows:")
            lines += [f"# {n}. {name}." for n, name in enumerate(_SEVEN + names, 1)]
        if style == "per row":
            lines.append(
                "# ...First 7... " + " -- ".join(f"[{n}] {x}" for n, x in enumerate(names, 8))
            )
        lines.append(row)
    return "\n".join(lines).encode()


PCIBEX = f"""\
# Columns below this comment are as follows:
# 6. Type.
# 13. Comments.
{FIRST},PennController,0,0,intro,NULL,Scale,age,Choice,3,1000,NULL
# 13. item.
# 14. condition.
# 15. group.
# 16. Comments.
{FIRST},PennController,5,0,target,NULL,PennController,6,_Trial_,Start,2000,1,bare,A,NULL
{FIRST},PennController,5,0,target,NULL,Key,go,PressedKey, ,2500,1,bare,A,NULL
{FIRST},PennController,5,0,target,NULL,Scale,judge,Choice,2,3000,1,bare,A,NULL
{FIRST},PennController,5,0,target,NULL,Scale,judge,Choice,6,3420,1,bare,A,NULL
{FIRST},PennController,6,0,target,NULL,PennController,7,_Trial_,Start,4000,2,dlink,A,NULL
{FIRST},PennController,6,0,target,NULL,Scale,judge,Choice,NA,Never,2,dlink,A,No choice, at all
# 14. Comments.
{FIRST},PennController,7,0,filler,NULL,PennController,8,_Trial_,Start,5000,1,NULL
{FIRST},PennController,7,0,filler,NULL,Scale,judge,Choice,1,5800,1,NULL
""".encode()


def jspsych_screens():
    def screen(kind, stimulus, response, **data):
        return {"trial_type": kind, "stimulus": stimulus, "response": response, "rt": 700} | data

    screens = [screen("html-keyboard-response", "<p>Welcome</p>", " ")]
    for item, (text, judged, sure) in enumerate([("A &amp; B left.", 0, 2), ("Left C.", 1, 0)], 1):
        screens += [
            screen("html-keyboard-response", "+", None),
            screen("html-button-response", f"<p>{text}</p>", judged, item=item),
            screen("html-button-response", "<p>How sure?</p>", sure),
        ]
    return [each | {"trial_index": n} for n, each in enumerate(screens)]


JSPSYCH = json.dumps(jspsych_screens()).encode()

QUALTRICS = b"""\
StartDate,Status,IPAddress,Finished,ResponseId,age,i1_bare,i1_dlink,i1_DO
Start Date,Response Type,IP Address,Finished,Response ID,Age,"Well,
who left?",Which one left?,Order
"{""ImportId"":""startDate""}",{},{},{},{},{},{},{},{}
2026-03-02,IP Address,192.0.2.1,True,R_one,31,6 - fine,,1
2026-03-02,IP Address,192.0.2.1,True,R_two,45,,2,2
2026-03-02,Survey Preview,192.0.2.1,True,R_me,50,7,7,1
"""

LREX = b"""\
materials;participant;is_test_trial;item;condition;position;rating1;rating2;content
wh;1;no;1;bare;1;yes;very sure;Who left?
fillers;1;no;1;a;2;no;not sure;Left it.
wh;2;yes;1;dlink;1;no;sure;Which one left?
"""

MTURK = b"""\
HITId,WorkerId,AssignmentStatus,Input.list,Input.item_1_section,Input.item_1_number,\
Input.item_1_condition,Input.field_1_1,Input.item_2_section,Input.item_2_number,\
Input.item_2_condition,Input.field_2_1,Answer.Choice1,Answer.Choice2,Answer.comment,Approve,Reject
H1,AEXAMPLE000001,Approved,0,target,1,bare,Who just left?,filler,1,bad,Left it did.,6,2,Fun
H2,AEXAMPLE000002,Approved,1,filler,1,bad,Left it did.,target,1,dlink,Which one left?,1,,
"""

TURKTOOLS = b"""\
# target 1 gap-bare 
Who left?

# target 1 gap-dlink
Which one left?

# filler 1 bad
The kettle have boil twice.
no
"""  # noqa: W291

IBEX_ITEMS = rb"""
var defaults = ["Question", {as: ["Yes", "No"]}];
var items = [
  ["intro", "Form", {html: {include: "intro.html"}}],
  // [["bare", 9], "AcceptabilityJudgment", {s: "Commented out."}],
  [["bare", 1], "AcceptabilityJudgment", {s: "Who said \"caf\u00e9\"," + ' then?'}],
  [['dlink', [1, 2]], DS, {"s": {html: "<b>Which</b> one left?"}}, "Question", {q: "Sure?"}],
  ["filler", "AcceptabilityJudgment", {s: ["It", "rains."]}],
  ["filler", "AcceptabilityJudgment", {s: launch("missiles")}],
];
"""
