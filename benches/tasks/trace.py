"""Trace a flow: read each function on the way from one to another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import fixtures
from oracles import Symbol, symbol_in, unseen
from results import Comparison, expect

from tasks.play import Case, compare
from tasks.serena import serena
from tasks.transcripts import Transcript, first

FLOWS = [
    [("db/models/base.py", f"Model.{name}") for name in ["save", "save_base", "_save_table", "_do_insert"]],
    [
        ("middleware/csrf.py", "rotate_token"),
        ("middleware/csrf.py", "_add_new_csrf_cookie"),
        ("middleware/csrf.py", "_get_new_csrf_string"),
        ("utils/crypto.py", "get_random_string"),
    ],
    [
        ("contrib/auth/base_user.py", "AbstractBaseUser.set_password"),
        *(("contrib/auth/hashers.py", name) for name in ["make_password", "get_hasher", "get_hashers"]),
        ("utils/module_loading.py", "import_string"),
    ],
    [
        ("template/response.py", "SimpleTemplateResponse.resolve_template"),
        ("template/loader.py", "select_template"),
        ("template/loader.py", "_engine_list"),
    ],
    [
        ("forms/forms.py", "BaseForm.full_clean"),
        ("forms/forms.py", "BaseForm._clean_fields"),
        ("forms/forms.py", "BaseForm.add_error"),
    ],
]


@dataclass(frozen=True)
class Flow(Case):
    folder: Path
    # Each function with its file.
    steps: list[tuple[str, Symbol]]

    @property
    def statement(self) -> str:
        return f"How does {self.entry} reach {self.steps[-1][1].name}?"

    @property
    def entry(self) -> str:
        return self.steps[0][1].qualified

    def prepare(self, scratch: Path) -> Path:
        return self.folder

    def check(self, transcript: Transcript) -> None:
        expect(not any(unseen(each.lines, transcript.seen) for _, each in self.steps), "does not show every function")

    def calls_to_follow(self, transcript: Transcript) -> Iterator[tuple[str, bool]]:
        """The name of each next function that has not been shown, once a reply calls it; and if that is on `self`."""
        for _, function in self.steps[1:]:
            if unseen(function.lines, transcript.seen):
                call = first(rf"(?<!def )(self\.|\b){function.name}\(", transcript.seen)
                yield function.name, bool(call[1])


def flows() -> list[Flow]:
    folder = fixtures.release()
    return [
        Flow(folder, [(f"django/{path}", symbol_in(folder / "django" / path, name)) for path, name in steps])
        for steps in FLOWS
    ]


def with_morsel(transcript: Transcript, case: Flow) -> None:
    """`--calls` says where each next function is, so a name that others share is no obstacle."""
    reply = transcript.shell(f"morsel read -s {case.entry} --calls")
    for name, _ in case.calls_to_follow(transcript):
        place = re.search(rf"^calls in (\S+):.*\b{name} (\d+)", reply, re.MULTILINE)
        what = f"{place[1]}:{place[2]}" if place else f"-s {name}"
        reply = transcript.shell(f"morsel read {what}" + " --calls" * (name != case.steps[-1][1].name))


def with_morsel_names(transcript: Transcript, case: Flow) -> None:
    transcript.shell(f"morsel read -s {case.entry}")
    owner = case.entry.rpartition(".")[0]
    for name, is_method in case.calls_to_follow(transcript):
        transcript.shell(f"morsel read -s {f'{owner}.' * is_method}{name}")


def with_sed(transcript: Transcript, case: Flow) -> None:
    """sed prints from a `def` to the next line that is indented no deeper."""

    def printing(name: str, is_method: bool) -> str:
        indent = "    " * is_method
        return f"sed -n '/^{indent}def {name}(/,/^{indent}[a-z@]/p'"

    def read_where(pattern: str, sed: str) -> str:
        """Gives the file."""
        return first(r"\S+\.py$", transcript.shell(f"f=$(rg -l '{pattern}'); echo $f; {sed} $f"))[0]

    owner, _, name = case.entry.rpartition(".")
    path = read_where(rf"^class {owner}\b" if owner else rf"^def {name}\(", printing(name, bool(owner)))
    for name, is_method in case.calls_to_follow(transcript):
        if is_method:
            transcript.shell(f"{printing(name, True)} {path}")
        else:
            path = read_where(rf"^def {name}\(", printing(name, False))


def with_tilth(transcript: Transcript, case: Flow) -> None:
    def read(function: str, scope: str) -> None:
        if place := re.search(rf"^ +{function} +(\S+\.py):(\d+-\d+)", transcript.seen, re.MULTILINE):
            transcript.shell(f"tilth {place[1]} --section {place[2]}")
            return
        # An expanded match lists what it calls, but may lack lines.
        reply = transcript.shell(f"tilth {function}{scope} --expand=1")
        if any(unseen(each.lines, reply) for _, each in case.steps if each.name == function):
            place = first(r"^#+ (\S+\.py):(\d+-\d+) \[definition", reply)
            transcript.shell(f"tilth {place[1]} --section {place[2]}")

    owner, _, name = case.entry.rpartition(".")
    scope = ""
    if owner:
        scope = " --glob " + first(r"^#+ (\S+\.py):\S+ \[definition", transcript.shell(f"tilth {owner}"))[1]
    read(name, scope)
    for name, is_method in case.calls_to_follow(transcript):
        read(name, scope * is_method)


def with_serena(transcript: Transcript, case: Flow) -> None:
    def read(name: str) -> None:
        transcript.call(serena(case.folder), "find_symbol", {"name_path_pattern": name, "include_body": True})

    read(case.entry.replace(".", "/"))
    owner = case.entry.rpartition(".")[0]
    for name, is_method in case.calls_to_follow(transcript):
        read(f"{owner * is_method}/{name}")


def trace() -> list[Comparison]:
    return compare(
        "trace a flow",
        flows(),
        {
            "morsel": [with_morsel, with_morsel_names],
            "`rg`, `sed`": [with_sed],
            "tilth": [with_tilth],
            "Serena": [with_serena],
        },
    )
