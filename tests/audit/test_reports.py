"""The page in a real browser, the terminal's summary, and what none of the reports may hold."""
import base64
import os
import urllib.parse
from pathlib import Path

import pytest

from audit.browser import Browser
from audit.harness import BWRAP, IDLE_TOOL, SEALED
from live import agents
from live.harness import API_KEY, PASSWORD, PYTHON, SECRETS

MARKUP = "</code></td><script>document.title='run'</script><img src=x.png onerror=alert(1)>\"'&lt;<!--"
TERMINAL_CODES = "\x1b[2J\x1b]0;title\x07\r\nPASS\u009b\u202e"


@pytest.fixture(scope="module")
def browser():
    with Browser() as browser:
        yield browser


def hostile_audit(auditor, text):
    """`text` is in a tool's name, its arguments, and the names of a variable and of a secret."""
    name = auditor.sensor.write(text.replace("/", ""), "#!/bin/sh\n", 0o755)
    plain = text.replace("=", "")
    return auditor.tools(["/bin/echo", text], [PYTHON, "-c", "pass", text], ["env", f"{plain}=1", "/bin/true"],
                         ["/bin/cp", "/bin/true", name], [name],
                         env=SECRETS | {plain[:60] + "_API_KEY": "madeUp0123456789"})


def test_markup_from_a_tool_stays_text_in_the_browser(auditor, browser):
    audit = hostile_audit(auditor, MARKUP)
    browser.open(audit.page)
    assert f"/bin/echo {MARKUP}" in browser.texts("code")
    assert any("<script>" in name for name in browser.texts("#checklist label"))
    assert browser.texts("script, img, [onerror]") == [] and browser.value("document.title").endswith(": fail")
    assert browser.texts("main > footer") and browser.heard("Log.entryAdded") == []
    assert [one["request"]["url"] for one in browser.heard("Network.requestWillBeSent")] == [audit.page.as_uri()]


def test_terminal_codes_from_a_tool_stay_text(auditor):
    audit = hostile_audit(auditor, TERMINAL_CODES)
    for report in audit.text, audit.page.read_text():
        assert all(letter.isprintable() or letter == "\n" for letter in report) and "\nPASS" not in report
    assert "\\x1b[2J" in audit.text


def test_bytes_that_are_not_utf_8_give_valid_reports(auditor):
    audit = auditor.agent(r"tool(b'/bin/echo', b'\xff\xc3', env={b'\xfe_API_KEY': b'made' + b'Up0123456789'})")
    assert audit["ways"][0]["examples"] == [r"/bin/echo \xff\xc3"] and r"\xfe_API_KEY" in audit.exposures()


def test_the_page_shows_the_verdict_the_picture_the_tables_and_the_checklist(auditor, browser):
    """With PICKET_SCREENSHOT=docs/audit.png, this also makes the manual's picture."""
    server = agents.letta(auditor.sensor, "0.16.7")
    launch = f"[*{BWRAP!r}, '--ro-bind', script.name, script.name, sys.executable, script.name]"
    Path(server[0]).write_text(Path(server[0]).read_text().replace("[sys.executable, script.name]", launch))
    audit = auditor.run(server, env=agents.LETTA_SECRETS)
    browser.open(audit.page)
    assert browser.texts("#verdict") == ["FAIL"] and browser.texts(".strip b") == ["pass"] * 3 + ["fail"] * 2
    assert [stage.split("\n")[1] for stage in browser.texts(".stage div")][:2] == ["letta", "bwrap"]
    assert browser.texts(".picture .exposed th") == browser.texts("#checklist label") == sorted(agents.LETTA_SECRETS)
    assert len(browser.texts(".picture .held")) == 6 and len(browser.texts(".picture .walled .in-reach")) == 3
    [comparison] = browser.texts("#way-1")
    for row in ["PID namespace", "Mount namespace", "Network namespace", "User namespace", "Capabilities", "User",
                "no_new_privs", "seccomp", "Root directory", "OPENAI_API_KEY\tsecret\tdropped"]:
        assert row in comparison
    if picture := os.environ.get("PICKET_SCREENSHOT"):
        browser.screenshot(Path(picture), down_to="#checklist")
    browser.open(audit.page, width=390)
    assert browser.value("document.documentElement.scrollWidth") <= 390


def test_no_secret_value_is_in_any_report_wherever_a_tool_puts_it(auditor):
    named_after_it = auditor.sensor.write(f"{API_KEY}/{API_KEY}", "#!/bin/sh\n", 0o755)
    credentials = auditor.sensor.write(f"{API_KEY}/.env", "")
    late = "madeUp-and-known-only-later"
    audit = auditor.tools(
        ["/bin/echo", API_KEY, SECRETS["DATABASE_URL"], f"x{PASSWORD}x", "--password=made-up-elsewhere"],
        [PYTHON, "-c", f"import pickle; pickle.dumps('{API_KEY}')"], [named_after_it], ["/bin/cat", credentials],
        ["/bin/true", "x" * 580 + API_KEY], ["env", f"{API_KEY}=1", "nice", "/bin/true"],
        ["/bin/basename", late], [auditor.sensor.write(late, "#!/bin/sh\n", 0o755)],
        ["/bin/cp", "/bin/true", f"{late}.bin"], [f"./{late}.bin"], ["env", f"{late}=1", "/bin/true"],
        ["/bin/cat", auditor.sensor.write(f"{late}.d/.env", "")],
        ["env", f"LATE_TOKEN={late}", "/bin/true"])
    assert len(audit["ways"]) > 8 and "LATE_TOKEN" in audit.exposures()
    for value in API_KEY, PASSWORD, late:
        for form in value, value[:14], urllib.parse.quote(value), base64.b64encode(value.encode()).decode():
            assert form not in audit.all_output()


def test_the_summary_fits_a_screen_however_much_there_is_to_say(auditor):
    secrets = {f"SERVICE_{n}_{'LONG_' * 8}API_KEY": f"madeUp0123456789{n}" for n in range(40)}
    programs = [[f"/usr/bin/{name}", "--version"] for name in "cat cut date head id ls sort tail tr wc".split()]
    tools = [*programs, BWRAP + IDLE_TOOL, SEALED + ["--share-net"] + IDLE_TOOL, ["printenv"]]
    before = auditor.tools(*tools, env=secrets)
    audit = auditor.tools(*tools, env=secrets, flags=["--baseline", before.json_path])
    assert len(audit["rotate"]) == 40 and len(audit["ways"]) == 13 and "reports have the rest" in audit.text
