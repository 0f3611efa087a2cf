import json

import pytest

from rulebook import CURL, rule


@pytest.fixture
def lint(picket, tmp_path):
    def run(text, *args, status=0):
        (tmp_path / "r.yml").write_text(text)
        return picket("lint", *args, "r.yml", status=status).stdout
    return run


@pytest.mark.parametrize("old, new, line, message", [
    ("command|", "comand|", 11, "unknown field `comand`; did you mean `command`?"),
    ("|contains", "|contain", 11, "unknown modifier `contain`; did you mean `contains`?"),
    ("|contains", "|contains|startswith", 11, "`startswith` can't be combined with `contains`"),
    ("not filter_ci", "not filter_cj", 16, "undefined selection `filter_cj`; did you mean `filter_ci`?"),
    ("not filter_ci", "not", 16, "the condition ends where a selection should come"),
    ("and not filter_ci", "| count() > 5", 16, "Sigma no longer has aggregations"),
    ("uid: 1000", "user|re: '(a'", 15, "malformed regex"),
    ("uid: 1000", "uid|gt: many", 15, "`many` is not a number"),
    ("uid: 1000", "user|expand: '%staff%'", 15, "the placeholder `%staff%` has no values"),
    ("level: high", "level: hihg", 5, "unknown level `hihg`"),
    ("    uid", "\tuid", 15, "bad YAML"),
])
def test_an_error_gives_file_line_and_mend(lint, old, new, line, message):
    assert f"r.yml:{line}: error: {message}" in lint(CURL.replace(old, new), status=1)


def test_a_duplicate_id_names_both_places(lint):
    text = lint(CURL + "---\n" + CURL.replace("curl_pipe", "other"), status=1)
    assert "r.yml:18: error: duplicate id `1001`, first used at r.yml:1" in text


@pytest.mark.parametrize("detection, warning", [
    ("s: [curl], spare: [wget], condition: s", "`spare` is never used"),
    ("s: {command|re: '.{300}'}, condition: s", "no literal to index"),
    ("s: [curl], condition: not s", "no literal to index"),
    ("s: [curl], filter: {command|contains: pytest}, condition: s and not filter", "with mere words"),
    ("s: [curl], filter: {secrets: GITHUB_TOKEN}, condition: s and not filter", "use `accept`"),
])
def test_a_weak_rule_gets_a_warning_and_still_passes(lint, detection, warning):
    text = lint(rule("r", detection))
    assert warning in text and text.endswith("1 active, 0 partial, 0 inactive, 0 errors; 1 warning\n")


def test_a_filter_that_also_tests_the_program_gets_no_warning(lint):
    detection = "s: [curl], filter: {command|contains: x, exe: /usr/bin/git}, condition: s and not filter"
    assert "0 warnings" in lint(rule("r", detection))


def test_the_shipped_signatures_get_no_warning(picket):
    assert picket("lint", "builtin").stdout.endswith(" 0 partial, 0 inactive, 0 errors; 0 warnings\n")


def test_every_state_is_listed_with_its_reason(lint):
    text = (rule("a", "s: [x], condition: s") + rule("p", "s: [x], t: {Hashes: y}, condition: s or t") +
            rule("i", "s: [x], condition: s", "action: execute") + rule("e", "condition: s"))
    report = json.loads(lint(text, "--format", "json", status=1))
    assert report["totals"] == {"active": 1, "partial": 1, "inactive": 1, "error": 1}
    for found, reason in zip(report["rules"], ["", "`Hashes`", "Netzilo's proxy", "undefined selection"]):
        assert reason in found["reason"]


def test_a_rule_cannot_write_to_the_terminal(picket, lint):
    text = lint(rule('"a\\e[2Jb"', "s: [x], condition: s")) + picket("rules", "--rules", "r.yml").stdout
    assert "\x1b" not in text and text.count("a\\x1b[2Jb") >= 2


@pytest.mark.parametrize("config, status, message", [
    ("overrides: {environ_read_host: {level: low}}", 0, "0 errors"),
    ("overides: {}", 1, "c.yml:1: unknown key `overides`; did you mean `overrides`?"),
    ("overrides:\n  environ_raed: {level: low}", 1, "c.yml:2: error: no rule has the name or id `environ_raed`"),
    ("rules: [missing.d]", 1, "missing.d"),
    ("accept: [{agent: claude, secrets: [A], expires: 2020-01-01}]", 0, "has expired"),
])
def test_a_configuration_is_checked_with_its_rules(picket, tmp_path, config, status, message):
    (tmp_path / "c.yml").write_text(config)
    result = picket("lint", "--config", "c.yml", status=status)
    assert message in result.stdout + result.stderr
