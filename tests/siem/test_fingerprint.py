"""`picket fingerprint`, and the key that a fleet shares."""
import hashlib
import hmac
import json
import os
import pty
import subprocess

import pytest

from conftest import CLEAN_ENV, PICKET, json_lines
from feed import alerts, live

KEY = "made-up-fleet-key-0123456789abcdef"
VALUE = "sk-proj-madeUp0123456789abcdef"


def documented(value):
    return hmac.new(KEY.encode(), b"secret:" + value.encode(), hashlib.sha256).hexdigest()[:16]


@pytest.fixture
def fleet(tmp_path):
    (tmp_path / "fleet.key").write_text(KEY + "\n")
    (tmp_path / "fleet.yml").write_text("fingerprint_key_file: fleet.key")
    return ["--config", tmp_path / "fleet.yml"]


@live
def test_a_leaked_value_is_found_on_every_host_that_has_the_fleets_key(picket, fleet):
    def leak(host, name, *flags):
        run = picket("run", *flags, "--state-dir", host, "--agent", "demo", "--", "sh", "-c", "/bin/true; :",
                     env={name: VALUE})
        secrets = [secret for alert in alerts(json_lines(run.stdout)) for secret in alert["rotate"]]
        assert len(secrets) == 1, run.stderr + run.stdout
        [secret] = secrets
        return {"fingerprint": secret["fingerprint"], "key_id": secret["key_id"]}

    asked = json.loads(picket("fingerprint", *fleet, "--format", "json", stdin=VALUE).stdout)
    assert leak("web-1", "OPENAI_API_KEY", *fleet) == leak("web-2", "LLM_TOKEN", *fleet) == asked
    alone = leak("web-3", "OPENAI_API_KEY")
    assert alone["fingerprint"] != asked["fingerprint"] and alone["key_id"] != asked["key_id"]
    assert picket("fingerprint", "--state-dir", "web-3", stdin=VALUE).stdout == alone["fingerprint"] + "\n"


@pytest.mark.parametrize("typed", [VALUE, VALUE + "\n", f"\ufeff{VALUE} \r\n", f"postgresql://app:{VALUE}@db/app\n"],
                         ids=["bare", "echo", "saved on Windows", "in a URI"])
def test_a_value_has_one_fingerprint_however_it_was_saved(picket, fleet, typed):
    assert picket("fingerprint", *fleet, stdin=typed).stdout == documented(VALUE) + "\n"


def test_a_key_saved_on_windows_is_the_same_key(picket, fleet, tmp_path):
    (tmp_path / "fleet.key").write_text(KEY + "\r\n", encoding="utf-8-sig")
    assert picket("fingerprint", *fleet, stdin=VALUE).stdout == documented(VALUE) + "\n"


def test_a_terminal_does_not_show_the_value(fleet):
    screen, terminal = pty.openpty()
    with subprocess.Popen([PICKET, "fingerprint", *fleet], stdin=terminal, stdout=terminal, stderr=terminal,
                          env=CLEAN_ENV):
        shown = os.read(screen, 1000)
        os.write(screen, VALUE.encode() + b"\n")
        while documented(VALUE).encode() not in shown:
            shown += os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
    assert b"not shown" in shown and b"madeUp" not in shown


@pytest.mark.parametrize("words, typed, cause", [
    ([], " \n", "standard input is empty"),
    ([], "x" * (2 << 20), "over 1 MiB"),
    ([], VALUE.encode("utf-16-le").decode(), "UTF-8"),
    ([VALUE], "", "standard input"),
], ids=["empty", "huge", "UTF-16", "as an argument"])
def test_what_is_no_value_is_refused_and_not_repeated(picket, fleet, words, typed, cause):
    refusal = picket("fingerprint", *fleet, *words, stdin=typed, status=2)
    assert cause in refusal.stderr and "madeUp" not in refusal.stderr and not refusal.stdout


@pytest.mark.parametrize("key, cause", [(b"short", "16 bytes or more"), (None, "fleet.key")])
def test_an_unusable_key_is_refused(picket, fleet, tmp_path, key, cause):
    (tmp_path / "fleet.key").write_bytes(key) if key else (tmp_path / "fleet.key").unlink()
    assert cause in picket("fingerprint", *fleet, stdin=VALUE, status=2).stderr


def test_a_key_that_no_sensor_has_used_gets_a_warning(picket):
    first, second = (picket("fingerprint", stdin=VALUE) for _ in range(2))
    assert "no record has this fingerprint" in first.stderr and (second.stdout, second.stderr) == (first.stdout, "")
