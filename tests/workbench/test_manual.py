"""Every page of the manual: its links lead somewhere, and its commands are real."""
import functools
import re
import subprocess

import pytest

from conftest import CLEAN_ENV, PICKET, ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
# Up to the watched command, a comment or the next command. `-n picket` is Kubernetes' namespace.
CALL = re.compile(r"(?:^|^\$ |sudo (?:-E )?|=\S+ |-- |[|;&] )(?:build/)?picket ([a-z-].*?)(?= -- | #|[|;&]|$)")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page), re.M)}


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))


def code(page):
    """Lines of shell blocks, indented lines, and spans in backticks."""
    shell = [body for language, body in FENCED.findall(page.read_text()) if language in ("sh", "console")]
    prompts = re.findall(r"^\$ .*", page.read_text(), re.M)
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]
    return "".join(shell).splitlines() + prompts + re.findall(r"^ {4,}(.*)", prose(page), re.M) + spans


@functools.cache
def help_of(*command):
    return subprocess.check_output([PICKET, *command, "--help"], env=CLEAN_ENV, text=True)


def mistakes(call):
    command, *words = re.sub(r"'[^']*'", "TEXT", call).split()
    if not re.search(rf"^  {command} ", help_of(), re.M):
        return [command]
    flags = dict(re.findall(r"^  (?:-h,)?(--[a-z-]+)(?: FORMAT:\{(.*?)\})?", help_of(command), re.M))
    wrong = [word for word in words if word.startswith("--") and word.split("=")[0] not in flags]
    for flag, value in zip(words, words[1:]):
        if flags.get(flag) and value not in flags[flag].split(","):
            wrong.append(value)
    if command == "spool" and words and words[0].isalpha() and not re.search(rf"[ |] {words[0]} ", help_of(command)):
        wrong.append(words[0])
    return wrong


@each_page
def test_links_resolve(page):
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links(page)]
    assert [(path, anchor) for path, anchor in targets
            if not path.exists() or anchor and anchor not in anchors(path)] == []


def test_the_readme_leads_to_every_page():
    assert {ROOT / path for path, _ in links(README)} >= set(PAGES) - {README}


def test_commands_and_their_flags_are_real():
    calls = {(page.name, call) for page in PAGES for line in code(page) for call in CALL.findall(line)}
    assert len(calls) > 60 and [(page, call) for page, call in calls if mistakes(call)] == []


@pytest.mark.parametrize("call, wrong", [("watch", "watch"), ("status --pid 1", "--pid"),
                                         ("lint --format html", "html"), ("spool flush", "flush")])
def test_a_wrong_command_is_noticed(call, wrong):
    assert [mistakes(found) for found in CALL.findall(f"sudo picket {call}")] == [[wrong]]


@each_page
def test_files_of_the_checkout_exist(page):
    pattern = r"(?<![\w/.-])(?:tests|packaging|signatures|userspace|bpf|\.ci)/[\w/.-]*"
    assert [path for line in code(page) for path in re.findall(pattern, line) if not (ROOT / path).exists()] == []
