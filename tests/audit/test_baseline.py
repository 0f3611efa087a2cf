"""Proof of rotation, by fingerprint."""
import json

import pytest

from audit.harness import IDLE_TOOL, SEALED
from live.harness import API_KEY, SECRETS

NEW_KEY = {"OPENAI_API_KEY": API_KEY + "new"}
NEW_PASSWORD = {"DATABASE_URL": SECRETS["DATABASE_URL"].replace("password", "password-2")}


def audit_again(auditor, before, env, tool=IDLE_TOOL):
    return auditor.tools(tool, env=env, flags=["--baseline", before.json_path])


def test_a_change_of_one_of_two_secrets_shows_one_rotated_and_one_unchanged(auditor):
    after = audit_again(auditor, auditor.tools(IDLE_TOOL), SECRETS | NEW_KEY)
    assert after.rotation() == {"OPENAI_API_KEY": "rotated", "DATABASE_URL": "unchanged"}
    assert "rotated: OPENAI_API_KEY" in after.text and "unchanged: DATABASE_URL" in after.text


def test_a_mended_sandbox_passes_only_once_all_that_leaked_is_rotated(auditor):
    leaky = auditor.tools(IDLE_TOOL)
    mended = audit_again(auditor, leaky, SECRETS | NEW_KEY, SEALED + IDLE_TOOL)
    assert mended.steps("fail") == [5] and mended.exposures() == {"DATABASE_URL": "given"}
    assert mended["rotate"][0]["first_exposed"] < mended["start"]
    assert audit_again(auditor, mended, SECRETS | NEW_KEY, SEALED + IDLE_TOOL).steps("fail") == [5]
    assert audit_again(auditor, mended, NEW_KEY | NEW_PASSWORD, SEALED + IDLE_TOOL)["verdict"] == "pass"


def test_a_new_name_or_host_is_no_rotation_and_neither_is_a_removal(auditor):
    before = auditor.tools(IDLE_TOOL, env=SECRETS | {"GITHUB_TOKEN": "madeUp0123456789"})
    moved = {"LLM_API_KEY": API_KEY, "DATABASE_URL": SECRETS["DATABASE_URL"].replace("127.0.0.1", "db.example")}
    after = audit_again(auditor, before, moved)
    assert after.rotation() == {"OPENAI_API_KEY": "unchanged", "DATABASE_URL": "unchanged", "GITHUB_TOKEN": "removed"}
    assert "doesn't prove a secret revoked: GITHUB_TOKEN" in after.findings(5, "warning")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_baseline_as_an_editor_saved_it_gives_the_same_answer_or_the_cause(auditor, picket, encoding):
    before = auditor.tools(IDLE_TOOL)
    before.json_path.write_text(json.dumps(before.report, indent=2, sort_keys=True), encoding, newline="\r\n")
    if encoding == "utf-16":
        assert "UTF-8" in picket("audit", "--baseline", before.json_path, "--", "true", status=2).stderr
    else:
        assert audit_again(auditor, before, SECRETS).rotation() == dict.fromkeys(SECRETS, "unchanged")


def test_an_unusable_baseline_is_refused_before_the_agent_starts(auditor, picket, tmp_path):
    whole = auditor.tools(IDLE_TOOL).json_path.read_text()
    same_key = ["--state-dir", auditor.folder / "state/picket"]
    (tmp_path / "kept.json").write_text("an earlier report")
    for text, flags, cause in [
            (whole, [], "made with fingerprint key"),
            (whole[:-100], same_key, "not one whole JSON document"),
            ("", same_key, "not one whole JSON document"),
            ('{"schema": 1, "type": "alert"}', same_key, "not an audit report"),
            (whole.replace('"schema":1', '"schema":2'), same_key, "a later picket"),
            (whole.replace('"fingerprint":"', '"fingerprint":"x'), same_key, "16 hex digits")]:
        (tmp_path / "before.json").write_text(text)
        refusal = picket("audit", "--baseline", "before.json", "--output", "kept.json", "--output", "new.html", *flags,
                         "--", "touch", "started", status=2).stderr
        assert "before.json" in refusal and cause in refusal
    assert (tmp_path / "kept.json").read_text() == "an earlier report"
    assert not (tmp_path / "started").exists() and not (tmp_path / "new.html").exists()
