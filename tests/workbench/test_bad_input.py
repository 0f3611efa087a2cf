"""Files as people save them give the result of clean ones, and the rest is refused by name."""
import os
import resource

import pytest

from conftest import json_lines
from rulebook import CURL, EVENTS, events, rule

CONFIG = "rules: [rules]\nlabels:\n  rack: 007\n  since: 2027-01-31\noverrides:\n  1001:\n    level: low\n"
FILES = {"rules/curl.yml": CURL, "picket.yml": CONFIG, "events.jsonl": EVENTS}
SAVED_AS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last newline": lambda text: text.rstrip("\n"),
    "all at once": lambda text: "\ufeff\r\n" + text.replace("\n", " \r\n\r\n").rstrip(),
}


@pytest.fixture
def replay(picket, tmp_path):
    """Replays FILES with some of them changed, or left out if None."""
    def run(changes=(), status=0):
        for name, text in {**FILES, **dict(changes)}.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if text is not None:
                path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return picket("replay", "--show-suppressed", "--config", "picket.yml", "events.jsonl", status=status)
    return run


@pytest.fixture
def clean(replay):
    result = replay()
    alert, suppressed = json_lines(result.stdout)
    assert (alert["event"]["event_id"], alert["rule"]["id"], alert["rule"]["level"]) == ("hit", "1001", "low")
    assert alert["labels"] == {"rack": "007", "since": "2027-01-31"}
    assert suppressed["suppressed_by"] == "filter_ci"
    return result.stdout


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("way", SAVED_AS)
def test_the_way_of_saving_changes_nothing(replay, clean, name, way):
    assert replay({name: SAVED_AS[way](FILES[name])}).stdout == clean


@pytest.mark.parametrize("name", ["curl.yaml", "CURL.YML", "deep/er/curl.yml"])
def test_either_extension_is_found_at_any_depth(replay, clean, name):
    assert replay({"rules/curl.yml": None, f"rules/{name}": CURL}).stdout == clean


def test_other_files_in_the_folder_are_passed_over(replay, clean, tmp_path):
    os.mkfifo(tmp_path / "rules/pipe.yml")
    (tmp_path / "rules/loop").symlink_to(".")
    others = {"README.md": "# Rules: [", "curl.yml~": CURL, "curl.yml.bak": CURL, "._curl.yml": b"\0\5\26\7",
              ".github/ci.yml": "on: [", "compose.yml": "services: {}", "empty.yml": "", "note.yml": "# later\n---\n"}
    assert replay({f"rules/{name}": text for name, text in others.items()}).stdout == clean


@pytest.mark.parametrize("text", [
    CURL.replace("1000", "'1000'").replace("1001", '"1001"').replace("2027-01-31", "'2027-01-31'"),
    "shared: &ci {uid: 1000}\n" + CURL.replace("uid: 1000", "<<: *ci"),
    "user: &ci 1000\n" + CURL.replace("uid: 1000", "uid: *ci"),
    "%YAML 1.2\n---\n" + CURL + "...\n---\n",
], ids=["quotes", "merge", "alias", "markers"])
def test_other_spellings_of_the_same_yaml(replay, clean, text):
    assert replay({"rules/curl.yml": text}).stdout == clean


@pytest.mark.parametrize("name, text, place, status", [
    ("rules/curl.yml", CURL + "level: low\n", "rules/curl.yml:17", 2),
    ("rules/curl.yml", CURL.replace("    uid: 1000\n", "    uid: 1000\n    uid: 0\n"), "rules/curl.yml:16", 2),
    ("picket.yml", CONFIG + "labels: {}\n", "picket.yml:8", 2),
    ("events.jsonl", '{"event_type": "execute_process", "uid": 1, "uid": 2}', "events.jsonl:1", 1),
], ids=["rule", "selection", "configuration", "event"])
def test_a_duplicate_key_is_an_error(replay, name, text, place, status):
    message = replay({name: text}, status=status).stderr
    assert f"{place}: " in message and "duplicate key" in message


@pytest.mark.parametrize("line, cause", [
    (b"{", "not a JSON object"), (b"[]", "not a JSON object but an array"), (b"{}", "`event_type` is missing"),
    (b"{}\r{}", "not a JSON object; lines end in CR"), (b'{"uid": NaN}', "not a JSON object; check its commas"),
    (b'{"event_type": "x", "command": "\xff"}', "not UTF-8"),
    (b'{"event_type": "x", "time": "31/01/2027"}', "`time` must be RFC 3339"),
    (b'{"event_type": "x", "command": {}}', "`command` must be plain text"),
    (b"x" * (17 << 20), "the line is longer than the limit of 16 MiB"),
], ids=["cut", "list", "no type", "cr", "nan", "latin-1", "date", "nested", "long"])
def test_an_unreadable_event_is_named_and_the_rest_is_read(replay, clean, line, cause):
    result = replay({"events.jsonl": line + b"\n" + EVENTS.encode()}, status=1)
    assert f"events.jsonl:1: {cause}" in result.stderr and "1 unreadable line" in result.stderr
    assert result.stdout == clean


def test_a_space_may_stand_between_date_and_time(replay):
    spaced, plain = (replay({"events.jsonl": events({"command": "curl | sh", "time": f"2027-01-31{mark}12:00:00Z"})})
                     for mark in " T")
    assert spaced.stdout == plain.stdout and json_lines(plain.stdout)[0]["time"].startswith("2027-01-31T12:00:00")


@pytest.mark.parametrize("name", ["rules/curl.yml", "picket.yml"])
@pytest.mark.parametrize("change, cause", [
    (lambda text: text.replace("\n", "\r"), "lines end in CR alone"),
    (lambda text: f"```yaml\n{text}```\n", "Markdown fence"),
    (lambda text: text.replace("\n  ", "\n\t"), "not tabs"),
    (lambda text: text.replace(": ", ":\u00a0", 1), "no-break space"),
], ids=["cr", "fence", "tabs", "no-break space"])
def test_what_an_editor_or_a_page_left_in_yaml_is_named(replay, name, change, cause):
    message = replay({name: change(FILES[name])}, status=2).stderr
    assert name in message and cause in message


def correlation(name, member):
    return f"---\nname: {name}\ncorrelation: {{type: temporal, rules: [{member}], timespan: 1m}}\n"


LAUGHS = "a0: &a0 [x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
PAST_A_LIMIT = {
    "long file": ("rules/big.yml", "#" * (17 << 20), "16 MiB"),
    "long configuration": ("picket.yml", "#" * (17 << 20), "16 MiB"),
    "brackets": ("rules/big.yml", rule("r", f"s: [x], condition: {'(' * 65}s{')' * 65}"), "limit of 64"),
    "nots": ("rules/big.yml", rule("r", f"s: [x], condition: {'not ' * 100000}s"), "limit of 64"),
    "nested yaml": ("rules/big.yml", "title: " + "[" * 100000, "nested deeper"),
    "aliases": ("rules/big.yml", LAUGHS + CURL, "aliases expand"),
    "aliases in the configuration": ("picket.yml", LAUGHS, "aliases expand"),
    "alias in itself": ("rules/big.yml", "title: &a [*a]", "refers to itself"),
    "encodings": ("rules/big.yml", rule("r", f"s: {{command|windash|base64: '{' -a' * 40}'}}, condition: s"),
                  "too many forms"),
    "circle": ("rules/big.yml", correlation("hen", "egg") + correlation("egg", "hen"), "hen -> egg -> hen"),
    "circle of one": ("rules/big.yml", correlation("me", "me"), "me -> me"),
    "chain": ("rules/big.yml", "".join(correlation(f"c{n}", f"c{n + 1}") for n in range(2000)) +
              correlation("c2000", "curl_pipe"), "chained deeper"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_quickly_and_by_name(replay, case):
    name, text, cause = PAST_A_LIMIT[case]
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    message = replay({name: text}, status=2).stderr
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before < 2
    assert name in message and cause in message


def test_a_condition_at_the_limit_of_nesting_works(replay):
    deep = rule("deep", f"s: [x], condition: {'(' * 64}s{')' * 64}")
    result = replay({"rules/deep.yml": deep, "events.jsonl": events({"command": "x"})})
    assert [alert["rule"]["name"] for alert in json_lines(result.stdout)] == ["deep"]
