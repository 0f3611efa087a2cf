"""The OTLP output: what OTLP's own classes read from it, and OTLP's rules for retries."""
import collections
import itertools
import json

import pytest

from conftest import wait_for
from feed import RULE, Feed, alerts, event, event_ids, events, expected_ids, free_port, health, live
from otlp import Codec, OtlpReceiver, bodies
from receivers import make_certificates


@pytest.fixture(scope="module")
def codec():
    with Codec() as codec:
        yield codec


def failure(message):
    """A google.rpc.Status, of which opentelemetry-proto has no class. Field 2 is its message."""
    return bytes([2 << 3 | 2, len(message)]) + message


def times_sent(receiver):
    return collections.Counter(name for request in receiver.requests for name in event_ids(bodies(request.records)))


def test_a_record_is_a_log_of_its_host_and_pod(tmp_path, codec, picket):
    with OtlpReceiver(codec) as collector:
        feed = Feed(tmp_path, collector.url, labels={"env": "test"})
        feed.replay([event(0, container_id="c0ffee", pod_uid="4d-1")])
    [request], [alert] = collector.requests, alerts(feed.records())
    assert (request.path, request.headers["Content-Type"]) == ("/v1/logs", "application/x-protobuf")
    [log] = request.records
    assert log.body == alert and log.body["labels"] == {"env": "test"}
    assert log.resource == {"service.name": "picket", "host.name": "web-1", "container.id": "c0ffee",
                            "k8s.pod.uid": "4d-1"}
    assert log.scope == {"name": "picket", "version": picket("--version").stdout.split()[1]}
    assert log.attributes == {"log.record.uid": alert["id"], "picket.type": "alert", "picket.level": "high",
                              "picket.rule": "feed_rule", "picket.finding_id": alert["finding_id"],
                              "picket.agent": "letta"}
    assert log.fields["timeUnixNano"] == log.fields["observedTimeUnixNano"] == "1772366400250000000"
    assert log.fields["eventName"] == "picket.alert"


@pytest.mark.parametrize("level, severity", [
    ("informational", "INFO"), ("low", "INFO2"), ("medium", "WARN"), ("high", "ERROR"), ("critical", "FATAL")])
def test_each_level_has_its_severity(tmp_path, codec, level, severity):
    with OtlpReceiver(codec) as collector:
        Feed(tmp_path, collector.url, rule=RULE.replace("level: high", f"level: {level}")).replay(events(1))
    [log] = collector.taken
    assert (log.fields["severityNumber"], log.fields["severityText"]) == (f"SEVERITY_NUMBER_{severity}", severity)


def test_nothing_is_lost_through_an_outage_and_a_kill(tmp_path, codec):
    port = free_port()
    feed = Feed(tmp_path, f"otlp+http://127.0.0.1:{port}")
    with feed.replaying():
        with OtlpReceiver(codec, port=port) as before:
            feed.send(events(500))
            wait_for(lambda: len(before.taken) == 500 and feed.spooled() == 0)
            # A stopped server still serves its open connection. This ends that, and takes nothing more.
            before.answer = lambda request: (503, b"", ("Connection", "close"))
        feed.send(events(1000, start=500))
        wait_for(lambda: feed.spooled() == 1000 and "alerts wait in the spool" in feed.log())
    with feed.replaying():
        feed.send(events(500, start=1500))
        wait_for(lambda: feed.spooled() == 1500)
        with OtlpReceiver(codec, port=port) as after:
            feed.finish()
    received = bodies(before.taken + after.taken)
    assert event_ids(received) == expected_ids(2000) and alerts(received) == alerts(feed.records())
    assert health(received, "sink_error") and feed.spooled() == feed.spooled("set_aside") == 0


def test_the_retryable_codes_are_retried_with_pauses(tmp_path, codec):
    answers = itertools.chain([(502, b"<html>"), (503, failure(b"warming up")), (504, b""),
                               (429, b"", ("Retry-After", 3))], itertools.repeat((200, b"")))
    with OtlpReceiver(codec, lambda request: next(answers)) as collector:
        feed = Feed(tmp_path, collector.url)
        with feed.replaying():
            feed.send(events(1))
            wait_for(lambda: len(collector.requests) == 4)
            feed.finish()
    pauses = [after.time - before.time for before, after in itertools.pairwise(collector.requests)]
    assert all(pause >= least for pause, least in zip(pauses, [0.12, 0.24, 0.49, 2.99])), pauses
    assert event_ids(bodies(collector.taken)) == ["e0"] and times_sent(collector) == {"e0": 5}


@pytest.mark.parametrize("status", [400, 404, 408, 500])
def test_any_other_failure_is_not_retried_but_kept_for_a_resend(tmp_path, codec, status):
    with OtlpReceiver(codec, lambda request: (status, failure(b"no such \xff\x1b[2J tenant"))) as collector:
        feed = Feed(tmp_path, collector.url)
        feed.replay(events(20), status=1)
        assert times_sent(collector) == dict.fromkeys(expected_ids(20), 1)
        assert feed.spooled("set_aside") == 20 and f"HTTP {status}, no such " in feed.spool("show")
        assert "\x1b" not in feed.log() + feed.spool("show")
        collector.answer = lambda request: (200, b"")
        feed.spool("resend")
        feed.replay([])
    assert event_ids(bodies(collector.taken)) == expected_ids(20)


def test_refused_credentials_are_read_again_and_never_shown(tmp_path, codec):
    token = tmp_path / "token"
    token.write_text("wrong-made-up-token\n")

    def answer(request):
        sent = request.headers["Authorization"]
        if sent == "Bearer right-made-up-token":
            return 200, b""
        token.write_text("right-made-up-token\n")
        return 401, failure(sent.encode())

    with OtlpReceiver(codec, answer) as collector:
        feed = Feed(tmp_path, {"to": collector.url, "credentials_file": token})
        with feed.replaying():
            feed.send(events(1))
            wait_for(lambda: "`picket spool resend`" in feed.log())
            feed.send(events(1, start=1))
            feed.finish(status=1)
    assert event_ids(bodies(collector.taken)) == ["e1"] and feed.spooled("set_aside") == 1
    assert "made-up-token" not in feed.log() + feed.local.read_text() + feed.spool("show")


@pytest.mark.parametrize("encoding", ["protobuf", "json"])
def test_a_partial_success_is_not_retried_and_its_records_are_kept(tmp_path, codec, encoding):
    response = {"partialSuccess": {"rejectedLogRecords": "1", "errorMessage": "one is too old"}}
    partial = codec.response(**response) if encoding == "protobuf" else json.dumps(response).encode()

    def answer(request):
        return 200, partial if "e7" in event_ids(bodies(request.records)) else b""

    with OtlpReceiver(codec, answer) as collector:
        feed = Feed(tmp_path, collector.url)
        feed.replay(events(600), status=1)
    [doubtful] = [ids for request in collector.requests if "e7" in (ids := event_ids(bodies(request.records)))]
    assert times_sent(collector) == dict.fromkeys(expected_ids(600), 1)
    assert feed.spooled("set_aside") == len(doubtful) < 600
    assert "rejected 1 of a request's" in feed.log() and "one is too old" in feed.spool("show")


def test_a_warning_is_told_once_and_its_records_are_delivered(tmp_path, codec):
    warning = codec.response(partialSuccess={"errorMessage": "the quota is nearly used"})
    with OtlpReceiver(codec, lambda request: (200, warning)) as collector:
        feed = Feed(tmp_path, collector.url)
        feed.replay(events(1000))
    assert event_ids(bodies(collector.taken)) == expected_ids(1000) and len(collector.requests) > 1
    assert feed.log().count("the quota is nearly used") == 1


@pytest.mark.parametrize("status, body, delivered", [
    (204, b"", True), (202, b"{}", True), (200, b"<html>Sign in</html>", False), (302, b"", False)])
def test_only_a_receivers_answer_counts_as_delivery(tmp_path, codec, status, body, delivered):
    with OtlpReceiver(codec, lambda request: (status, body)) as collector:
        feed = Feed(tmp_path, collector.url)
        with feed.replaying(drain="60s" if delivered else "0"):
            feed.send(events(3))
            wait_for(lambda: delivered or f"HTTP {status}" in feed.log())
            feed.finish(status=0 if delivered else 1)
    assert (feed.spooled(), feed.spooled("set_aside")) == (0 if delivered else 3, 0)


def test_a_request_that_is_too_large_is_split_and_a_long_record_shortened(tmp_path, codec):
    with OtlpReceiver(codec, lambda request: (413 if request.size > 20_000 else 200, b"")) as collector:
        feed = Feed(tmp_path, {"to": collector.url, "max_record": "16KiB"})
        feed.replay([*events(99), event(99, command="tool.py " + "\u00e9 " * 50_000)])
    assert event_ids(bodies(collector.taken)) == expected_ids(100)
    assert "command" in collector.taken[-1].body["event"]["truncated"]


def test_a_vendors_path_headers_tls_and_another_format(tmp_path, codec):
    make_certificates(tmp_path)
    (tmp_path / "key").write_text("made-up:key\n")
    with OtlpReceiver(codec, certificates=tmp_path, mutual=False) as collector:
        Feed(tmp_path, {"to": collector.url + "/otlp/v1/logs", "ca_file": "ca.pem", "format": "ocsf",
                        "credentials_file": "key", "credentials_header": "dd-api-key",
                        "headers": {"X-Scope-OrgID": "security"}}).replay(events(1))
    [request] = collector.requests
    assert request.path == "/otlp/v1/logs" and request.records[0].body["class_uid"] == 2004
    assert [request.headers[name] for name in ("dd-api-key", "X-Scope-OrgID", "Authorization")] == [
        "made-up:key", "security", None]


@live
def test_a_live_alert_has_no_secret_and_parses_though_its_names_are_not_utf8(tmp_path, codec):
    key = "sk-proj-madeUpForTheOtlpTests0123456789"
    with OtlpReceiver(codec) as collector:
        feed = Feed(tmp_path, collector.url)
        with feed.started("--agent", "shell", "--", "/bin/sh", "-c", '/bin/true tool.py "$OPENAI_API_KEY" \udcff; :',
                          name="run", wrapper=["env", f"OPENAI_API_KEY={key}", "PICKET_HOSTNAME=node-\udcff"]):
            feed.finish()
    [alert] = [alert for alert in alerts(bodies(collector.taken)) if alert["event"]["agent_role"] == "tool"]
    assert alert["event"]["argv"][-1] == r"\xff" and alert["rotate"][0]["name"] == "OPENAI_API_KEY"
    assert {log.resource["host.name"] for log in collector.taken} == {r"node-\xff"}
    assert health(bodies(collector.taken), "start") and key not in repr(collector.taken)
