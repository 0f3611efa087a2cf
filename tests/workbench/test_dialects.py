"""What rules from other tools write, and picket reads as they do."""
import json

import pytest

from conftest import json_lines
from rulebook import events, rule

AGENT_RULE = "name: r\nlogsource: {product: ai_agent, category: agent_events}\ndetection: {%s}\n"


@pytest.fixture
def replay(picket, tmp_path):
    """The ids of the events that alert."""
    def run(text, *fields, flags=()):
        (tmp_path / "r.yml").write_text(text)
        stdin = events(*({"event_id": str(number), **one} for number, one in enumerate(fields)))
        result = picket("replay", "--no-fold", "--rules", "r.yml", *flags, "-", stdin=stdin)
        return [int(alert["event"]["event_id"]) for alert in json_lines(result.stdout)]
    return run


@pytest.fixture
def lint(picket, tmp_path):
    """The last rule of the text, as lint has it."""
    def run(text, *args):
        (tmp_path / "r.yml").write_text(text)
        return json.loads(picket("lint", "--format", "json", *args, "r.yml", status=None).stdout)["rules"][-1]
    return run


SH = {"exe": "/usr/bin/dash", "exe_called": "/bin/sh"}


@pytest.mark.parametrize("selection, matches", [
    ("{Image|endswith: /sh}", True), ("{Image: /usr/bin/dash}", True), ("{Image|re: ^/bin/sh$}", True),
    ("{ParentImage|endswith: /python3, Image: /usr/bin/dash}", True),
    ("{ParentImage|endswith: /python3, Image: /bin/sh}", True),
    ("{exe|endswith: /sh}", False), ("{Image|startswith: /usr/, Image|endswith: /sh}", False),
    ("{Image|neq: /usr/bin/dash}", False),
])
def test_image_matches_the_called_path_too(replay, selection, matches):
    event = {**SH, "parent_exe": "/usr/bin/python3.11", "parent_exe_called": "/usr/bin/python3"}
    assert replay(rule("r", f"s: {selection}, condition: s"), event) == [0] * matches


@pytest.mark.parametrize("text", [
    rule("r", "s: [x], filter: {Image: /bin/sh}, condition: s and not filter"),
    rule("r", "s: [x], condition: s") +
    "---\nname: f\nfilter: {rules: [r], ours: {Image: /bin/sh}, condition: not ours}",
    AGENT_RULE % "s: [x], condition: s" + "---\n" +
    AGENT_RULE.replace("r\n", "ours\naction: allow\n", 1) % "s: {Image: /bin/sh}, condition: s",
], ids=["selection", "document", "allow"])
def test_a_called_path_never_silences(replay, text):
    event = {"command": "x", "agent": "demo"}
    assert replay(text, {**event, **SH}, {**event, "exe": "/bin/sh"}) == [0]


@pytest.mark.parametrize("rules", ["any", "all", "[]", "[r]"])
@pytest.mark.parametrize("source, applies", [
    ("{product: windows}", False), ("{product: ai_agent}", False), ("{product: linux, service: sshd}", False),
    ("{category: file_event}", False), ("{product: linux}", True), ("{category: process_creation}", True),
])
def test_a_filter_acts_only_within_its_log_source(replay, rules, source, applies):
    text = (rule("r", "s: [x], condition: s") +
            f"---\nname: f\nlogsource: {source}\nfilter: {{rules: {rules}, root: {{uid: 0}}, condition: not root}}")
    assert replay(text, {"command": "x", "uid": 0}) == ([] if applies else [0])


def test_a_filter_that_names_a_rule_of_another_log_source_is_warned_of(lint):
    found = lint("name: f\nlogsource: {category: network_connection}\n"
                 "filter: {rules: [secret_inheritance], s: {uid: 0}, condition: not s}", "builtin")
    assert found["state"] == "inactive" and "does not act on `secret_inheritance`" in found["warnings"][0]


@pytest.mark.parametrize("condition, state, alerts", [("not theirs", "partial", [0]), ("theirs", "inactive", [0])])
def test_a_filter_on_another_sensors_field_silences_nothing(lint, replay, condition, state, alerts):
    text = (rule("r", "s: [x], condition: s") +
            f"---\nname: f\nfilter: {{rules: any, theirs: {{ContainerName: a}}, condition: {condition}}}")
    assert lint(text)["state"] == state and replay(text, {"command": "x"}) == alerts


@pytest.mark.parametrize("field", ["imphash", "ContainerName", "EventID", "Signed", "k8s.pod.name", "euid", "Hashes",
                                   "PodName", "container.image", "Enforcement"])
def test_another_sensors_field_makes_a_rule_inactive_or_partial(lint, field):
    for condition, state in [("s and t", "inactive"), ("s or t", "partial")]:
        found = lint(rule("r", f"s: [x], t: {{{field}: y}}, condition: {condition}"))
        assert found["state"] == state and f"the field `{field}`" in found["reason"]


@pytest.mark.parametrize("slip, field", [("Commandline", "CommandLine"), ("Imgae", "Image"), ("usr", "user"),
                                         ("ParentImg", "ParentImage"), ("filepath", "file_path")])
def test_a_near_miss_of_a_field_stays_an_error(lint, slip, field):
    found = lint(rule("r", f"s: {{{slip}: y}}, condition: s"))
    assert found["state"] == "error" and f"did you mean `{field}`" in found["reason"]


@pytest.mark.parametrize("regex, state", [
    *[(regex, "inactive") for regex in ["a{1500,}", "(a{100}){100}", "a++b", r"a\Z", r"a\h", "(?x) a", "(?#no)a",
                                        r"(?P<n>a)(?P=n)", "(?<!a)b", r"(a)\1", "(?>a)"]],
    *[(regex, "error") for regex in ["a{5,2}", "a**", "(a", "[a", r"a\y", "(?z)a"]],
])
def test_a_regex_that_only_re2_refuses_is_no_error(lint, regex, state):
    assert lint(rule("r", f"s: {{command|re: '{regex}'}}, condition: s"))["state"] == state


def test_a_web_servers_rule_stops_no_other(replay):
    theirs = rule("web", "s: {c-uri|re: 'a{1500,}'}, condition: s", category="webserver")
    assert replay(theirs + rule("r", "s: [x], condition: s"), {"command": "x"}) == [0]


@pytest.mark.parametrize("category, selection, event", [
    ("dns_query", "QueryName|endswith: .example", {"event_type": "dns_query", "domain": "a.example"}),
    ("dns", "query: a.example, record_type: TXT",
     {"event_type": "dns_query", "domain": "a.example", "query_type": "TXT"}),
    ("network_connection", "DestinationHostname: a.example", {"event_type": "connects", "domain": "a.example"}),
    ("file_delete", "TargetFilename: /a", {"event_type": "file_delete", "file_path": "/a"}),
    ("file_rename", "SourceFilename: /a, TargetFilename: /b",
     {"event_type": "file_rename", "file_path": "/a", "new_path": "/b"}),
    ("process_access", "SourceImage: /bin/sh, TargetImage: /t, TargetProcessId: 7",
     {"event_type": "process_access", **SH, "target_exe": "/t", "target_pid": 7}),
])
def test_sigmas_categories_and_their_fields(replay, category, selection, event):
    text = rule("r", f"s: {{{selection}}}, condition: s", category=category)
    assert replay(text, event, {"event_type": event["event_type"]}, {**event, "event_type": "execute_process"}) == [0]


def correlated(replay, correlation, *steps):
    """Each step is a rule's letter and its second. Gives the steps that end an alert."""
    text = "".join(rule(name, f"s: {{command: {name}}}, condition: s", "building_block: true") for name in "abc")
    return replay(f"{text}---\nname: all\ncorrelation: {{{correlation}}}",
                  *({"command": step[0], "time": f"2027-01-01T00:{int(step[1:]) // 60:02}:{int(step[1:]) % 60:02}Z"}
                    for step in steps))


@pytest.mark.parametrize("kind, condition, steps, alerts", [
    ("temporal", "a and (b or c)", "c0 a1", [1]), ("temporal", "a and (b or c)", "b0 c1", []),
    ("temporal", "a and (b or c)", "a0 b61", []),
    ("temporal", "a and not b", "a0", [0]), ("temporal", "a and not b", "a0 b30", []),
    ("temporal", "a and not b", "b0 a30", []), ("temporal", "a and not b", "a0 b61", [0]),
    ("temporal_ordered", "a and (b or c)", "a0 c1", [1]), ("temporal_ordered", "a and (b or c)", "c0 a1", []),
    ("temporal_ordered", "a and not b and c", "a0 c1", [1]), ("temporal_ordered", "a and not b and c", "c0 a1", []),
    ("temporal_ordered", "a and not b and c", "a0 c1 b2", []),
    ("temporal_ordered, rules: [c, a]", "a and c", "c0 a1", [1]),
])
def test_a_temporal_condition_in_words(replay, kind, condition, steps, alerts):
    assert correlated(replay, f"type: {kind}, timespan: 1m, condition: {condition}", *steps.split()) == alerts


@pytest.mark.parametrize("keys, state, reason", [
    ("condition: a and x", "error", "no rule has the name or id `x`"),
    ("rules: [a], condition: a and dead", "error", "`dead` is not among `rules`"),
    ("condition: a and", "error", "the condition ends"),
    ("condition: a and dead", "inactive", "`dead` does not run"), ("condition: a or dead", "partial", "does not run"),
])
def test_the_state_of_a_condition_in_words(lint, keys, state, reason):
    found = lint(rule("a", "s: [x], condition: s") + rule("dead", "s: {imphash: x}, condition: s") +
                 f"---\nname: c\ncorrelation: {{type: temporal, timespan: 1m, {keys}}}")
    assert found["state"] == state and reason in found["reason"]


@pytest.mark.parametrize("timespan, inside, outside", [("1w", "01-08", "01-09"), ("1M", "01-31", "02-01"),
                                                       ("1y", "12-31", None)])
def test_weeks_months_and_years(replay, timespan, inside, outside):
    text = (rule("a", "s: [a], condition: s") +
            "---\nname: c\n"
            f"correlation: {{type: event_count, rules: [a], timespan: {timespan}, condition: {{gte: 2}}}}")
    for day, alerts in [(f"2027-{inside}", [1]), (f"2027-{outside}" if outside else "2028-01-02", [])]:
        assert replay(text, *({"command": "a", "time": f"{date}T00:00:00Z"} for date in ["2027-01-01", day])) == alerts


@pytest.mark.parametrize("pids, alerts", [([1, 5, 90], [2]), ([4, 6], [1]), ([1, 2, 12], [])])
def test_value_median(replay, pids, alerts):
    text = (rule("a", "s: [a], condition: s") +
            "---\nname: c\ncorrelation: {type: value_median, rules: [a], timespan: 1m, condition: {field: pid, eq: 5}}")
    assert replay(text, *({"command": "a", "pid": pid} for pid in pids)) == alerts


CALL = {"event_type": "tool_call", "agent": "demo"}


def test_tool_is_bash_for_a_shells_call_and_no_program_can_claim_it(replay, lint):
    text = AGENT_RULE % "s: {event_type: tool_call, content|contains: ' | '}, filter: {tool|contains: [bash, edit]}, " \
        "condition: s and not filter"
    calls = [{**CALL, "command": "ls | wc -l", "exe": exe} for exe in ["/usr/bin/dash", "/usr/bin/git", "/tmp/edit"]]
    assert replay(text, *calls) == [1, 2]
    assert "`tool: read_file`" in lint(AGENT_RULE % "s: {tool: read_file}, condition: s")["reason"]


def test_netzilos_values_are_plain_text_with_its_mapping_and_warned_of_without(replay, lint):
    text = AGENT_RULE % r"s: {command|contains: ['*:*', '?q=', 'a\\b']}, condition: s"
    calls = [{**CALL, "command": command} for command in ["a:b", "--action *:*", "xq=", "?q=", r"a\b", r"a\\b"]]
    assert replay(text, *calls, flags=["--mapping", "netzilo"]) == [1, 3, 5]
    assert lint(text, "--mapping", "netzilo")["warnings"] == []
    assert "`*:*` is read with Sigma's wildcards; `--mapping netzilo`" in lint(text)["warnings"][0]
    text += "taxonomy: sigma"
    assert replay(text, *calls, flags=["--mapping", "netzilo"]) == [0, 1, 2, 3, 4] and lint(text)["warnings"] == []


AUDITD = "name: r\nlogsource: {product: linux, service: auditd}\ndetection: {%s}\n"
AUDITED = [
    {"argv": ["cp", "/bin/sh", "x"], "command": "cp /bin/sh x", "exe": "/usr/bin/cp", "exe_called": "/bin/cp",
     "uid": 33},
    {"argv": ["x", "cp", "/bin/sh"], "command": "x cp /bin/sh", "exe": "/usr/bin/kmod",
     "exe_called": "/sbin/a-name-of-more-than-15-bytes"},
    *({"event_type": kind, "file_path": "/etc/a", "argv": ["cp", "/bin/sh"], "exe": "/usr/bin/cp"}
      for kind in ["file_read", "file_write", "file_create", "file_delete"]),
    {"event_type": "file_rename", "file_path": "/tmp/b", "new_path": "/etc/a"},
]


@pytest.mark.parametrize("selection, rest, alerts", [
    ("{type: EXECVE, a0: cp, a1: /bin/sh}", "", [0]), ("{a1|startswith: /bin}", "", [0]), ("{a2|re: sh$}", "", [1]),
    ("{type: execve, a3: null}", "", [0, 1]), ("{a0|neq: cp}", "", [1]), ("[cp /bin/sh]", "", [0, 1]),
    ("{type: SYSCALL, SYSCALL: execve, euid: 33}", "", [0]), ("{exe: /usr/bin/cp}", "", [0]),
    ("{comm: cp}", "", [0]), ("{comm: a-name-of-more-}", "", [1]),
    ("{type: PATH, name: /etc/*}", "", [3, 4, 5, 6]), ("{type: PATH, nametype: CREATE, name: /etc/a}", "", [4, 6]),
    ("{type: PATH, name: /etc/*}", "tags: [attack.discovery]", [2, 3, 4, 5, 6]),
])
def test_auditds_records(replay, selection, rest, alerts):
    text = AUDITD % f"s: {selection}, condition: s" + rest
    assert replay(text, *AUDITED, flags=["--mapping", "auditd"]) == alerts


@pytest.mark.parametrize("selection, reason", [
    ("{type: SYSCALL, SYSCALL: mknod}", "events with `SYSCALL: mknod`"), ("{type: TTY}", "events with `type: TTY`"),
    ("{type: SYSCALL, key: mine}", "the field `key`"),
])
def test_what_only_auditd_has_stays_inactive(lint, selection, reason):
    text = AUDITD % f"s: {selection}, condition: s"
    found = lint(text, "--mapping", "auditd")
    assert found["state"] == "inactive" and reason in found["reason"] and "--mapping" not in lint(text)["reason"]


def test_a_mapped_rules_tests_are_execs_by_default(picket, tmp_path):
    (tmp_path / "r.yml").write_text(AUDITD % "s: {a0: cp}, condition: s" + "tests: {event: {argv: cp}, expect: match}")
    assert "1 passed" in picket("test", "--mapping", "auditd", "r.yml").stdout


def test_a_mapping_is_off_until_a_flag_or_the_configuration_names_it(picket, lint, tmp_path):
    text = AUDITD % "s: {a0: cp}, condition: s"
    assert lint(text, "--mapping", "keywords")["reason"].endswith("; `--mapping auditd` makes it active")
    (tmp_path / "c.yml").write_text("mappings: [auditd]")
    assert lint(text, "--config", "c.yml")["state"] == lint(text, "--mapping", "netzilo,auditd")["state"] == "active"
    (tmp_path / "c.yml").write_text("mappings: [audit]")
    assert "c.yml:1: unknown mapping `audit`; the mappings are" in picket("rules", "--config", "c.yml", status=2).stderr
    assert "unknown mapping `x`" in picket("rules", "--mapping", "x", status=2).stderr


def test_netzilos_file_calls_are_those_of_the_agents_own_file_tool(replay):
    text = AGENT_RULE % "s: {event_type: tool_call, file_path|endswith: .bashrc}, condition: s"
    write = {"event_type": "file_write", "agent": "demo", "file_path": "/h/.bashrc", "file_tool": True}
    files = [write, {**write, "file_tool": None}, {**write, "event_type": "file_read"},
             {**write, "event_type": "file_rename", "file_path": "/h/new", "new_path": "/h/.bashrc"}]
    assert replay(text, *files, flags=["--mapping", "netzilo"]) == [0, 3]
    assert replay(text + "tags: [attack.credential_access]", *files, flags=["--mapping", "netzilo"]) == [0, 2, 3]
