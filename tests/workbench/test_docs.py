"""The manual's pages on signatures say what the program does."""
import json
import os
import re
import subprocess

import pytest

from conftest import BUILD, CLEAN_ENV, ROOT
from rulebook import events
from signatures_page import alerting_rules, rewritten

REFERENCE = (ROOT / "docs/signature-language.md").read_text()
TUNING = (ROOT / "docs/tuning.md").read_text()
SIGNATURES = ROOT / "docs/signatures.md"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.M | re.S)


def field_row(field):
    aliases = ", ".join(f"`{name}`" for name in field["aliases"])
    return f"| `{field['name']}` | {field['type']} | {field['on']} | {field['meaning']} | {aliases} |\n"


def test_the_table_of_fields_is_the_programs(picket):
    """PICKET_WRITE_DOCS=1 rewrites the table."""
    rows = "".join(map(field_row, json.loads(picket("fields", "--format", "json").stdout)["fields"]))
    path = ROOT / "docs/fields.md"
    page = path.read_text()
    wanted, tables = re.subn(r"(?<=Sigma's names \|\n\|---\|---\|---\|---\|---\|\n)(\|.*\n)*", lambda _: rows, page)
    if os.environ.get("PICKET_WRITE_DOCS"):
        path.write_text(wanted)
    assert tables == 1 and path.read_text() == wanted


def test_the_signatures_page_says_what_the_rules_do():
    """PICKET_WRITE_DOCS=1 rewrites it."""
    wanted = rewritten(SIGNATURES.read_text(), alerting_rules(ROOT / "signatures/rules"))
    if os.environ.get("PICKET_WRITE_DOCS"):
        SIGNATURES.write_text(wanted)
    assert SIGNATURES.read_text() == wanted


def test_the_signatures_page_follows_a_changed_a_new_and_a_removed_rule():
    rules = alerting_rules(ROOT / "signatures/rules")
    rules["secret_read"].update(level="low", response="Shrug.")
    rules["newest"] = {**rules.pop("event_flood"), "name": "newest"}
    page = rewritten(SIGNATURES.read_text(), rules)
    assert "(#secret_read) | low |" in page and "(#newest)" in page and "event_flood" not in page
    assert re.findall(r"^## (.*)", page, re.M)[-2:] == ["newest", "What is tested"]
    assert re.search(r"Do:\*\* Shrug.\n(- \*\*Look-alike.*\n)+- \*\*Quiet for:\*\* accepted secrets", page)


def test_the_settings_for_tuning_load(picket, tmp_path):
    settings = [block for block in blocks(TUNING, "yaml") if not block.startswith("title:")]
    (tmp_path / "picket.yaml").write_text("".join(settings))
    assert len(settings) == 4 and "0 warnings" in picket("lint", "--config", "picket.yaml").stdout


def test_the_references_examples_are_sound(picket, tmp_path):
    filters = [block for block in blocks(TUNING, "yaml") if block.startswith("title:")]
    (tmp_path / "r.yml").write_text("---\n".join(blocks(REFERENCE, "yaml") + filters))
    assert re.findall(r"^r.yml:\d+: (\w+)", picket("lint", "builtin", "r.yml").stdout, re.M) == ["active"] * 3
    report = picket("test", "builtin", "r.yml").stdout
    assert "ok  piped_download (3 tests)" in report and "ok  backup_job (1 test)" in report


@pytest.mark.parametrize("document, lead", [
    ("logsource: {category: all}\ndetection: {s: {exe|qqqqqqqq: x}, condition: s}", "the modifiers are "),
    ("correlation: {type: qqqqqqqq, rules: [r], timespan: 1m}", "use one of "),
], ids=["modifiers", "correlation types"])
def test_the_reference_names_all_that_the_parser_knows(picket, tmp_path, document, lead):
    (tmp_path / "r.yml").write_text(f"name: r\n{document}")
    names = re.search(f"{lead}(.*)", picket("lint", "r.yml", status=1).stdout)[1].split(", ")
    assert len(names) > 5 and not [name for name in names if f"`{name}`" not in REFERENCE]


@pytest.mark.parametrize("owner, folder", [("SigmaHQ", "sigmahq/linux"), ("Netzilo", "netzilo")])
def test_the_references_totals_of_public_rules(picket, data, owner, folder):
    rows = re.search(rf"^\| {owner}'s .*\n.*", REFERENCE, re.M)[0].splitlines()
    for mappings, *counts in (row.replace("`", "").replace("|", " ").split()[-4:] for row in rows):
        flags = [] if mappings == "None" else ["--mapping", mappings]
        totals = json.loads(picket("lint", "--format", "json", *flags, data / folder).stdout)["totals"]
        assert [int(count) for count in counts] == [totals[state] for state in ("active", "partial", "inactive")]


def test_the_references_commands_for_ci_work(picket, tmp_path):
    for folder in ["rules", "old-rules"]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "r.yml").write_text(blocks(REFERENCE, "yaml")[0])
    (tmp_path / "events.jsonl").write_text(events({"agent": "demo", "command": "curl x | sh"}))
    picket("replay", "--rules", "rules", "--output", "alerts.jsonl", "events.jsonl")
    commands = re.findall(r"^\| `picket (.*?)` \|", REFERENCE, re.M)
    assert len(commands) == 5
    for command in commands:
        result = picket(*command.split())
        assert result.stdout or "1 unchanged" in result.stderr


def shown_as(text):
    """A pattern for output that the page shows. `...` is any lines, and hosts differ in their number of events."""
    pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in text.splitlines())
    return re.sub(r"\d+(?=\\ events|:\\ execute_process)", r"\\d+", pattern)


@pytest.mark.skipif(os.geteuid() != 0, reason="the tutorial's first step runs the live sensor, which needs root")
def test_the_tutorial_works_as_written(tmp_path):
    """Runs each `sh` block. A `text` block right after one is what it prints."""
    steps = re.findall(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", (ROOT / "docs/tutorial.md").read_text(),
                       re.M | re.S)
    assert len(steps) >= 5
    env = {**CLEAN_ENV, "PATH": f"{BUILD}:{CLEAN_ENV['PATH']}", "XDG_STATE_HOME": str(tmp_path / "state")}
    for commands, shown in steps:
        # This is root already, and sudo would reset PATH.
        result = subprocess.run(["bash", "-ec", f'sudo() {{ "$@"; }}\n{commands}'], cwd=tmp_path, env=env, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120)
        assert re.fullmatch(shown_as(shown or "..."), result.stdout), commands + result.stdout
        assert (result.returncode != 0) == bool(re.search("error:|failed:|^lost ", shown)), commands + result.stdout
