"""Writes what docs/signatures.md takes from the rules: its table, and the start of each signature's section."""
import re
import textwrap

import yaml

TABLE = "| Signature | Level | Window | It means |\n|---|---|---|---|\n"
# A section is what the rule says, then the page's own notes: the bullets with any other label.
SECTION = re.compile(r"^## ([a-z_]+)\n(?:(?!## |- \*\*(?!Do:|Look-alike)).*\n)*((?:(?!## ).*\n)*)", re.M)


def alerting_rules(folder):
    documents = [document for path in sorted(folder.glob("*.yml")) for document in yaml.safe_load_all(path.read_text())]
    return {rule["name"]: rule for rule in documents if not rule.get("building_block")}


def wrapped(text, indent=""):
    return textwrap.fill(" ".join(text.split()), 120, subsequent_indent=indent, break_on_hyphens=False) + "\n"


def row(rule):
    window = rule.get("fold", {}).get("window", "")
    return f"| [`{rule['name']}`](#{rule['name']}) | {rule['level']} | {window} | {rule['title']} |\n"


def section(rule, notes):
    bullets = [f"- **Do:** {rule['response']}", *(f"- **Look-alike:** {text}" for text in rule["falsepositives"])]
    advice = "".join(wrapped(bullet, "  ") for bullet in bullets)
    return f"## {rule['name']}\n\n{wrapped(rule['description'])}\n{advice}{notes}".rstrip("\n") + "\n\n"


def rewritten(page, rules):
    """Keeps the page's order and notes. A new rule comes last, and one that is gone loses its section."""
    found = list(SECTION.finditer(page))
    notes = {match[1]: match[2] for match in found}
    names = [name for name in {**notes, **rules} if name in rules]
    sections = "".join(section(rules[name], notes.get(name, "")) for name in names)
    before, after = page[:found[0].start()].split(TABLE)
    rows = "".join(row(rules[name]) for name in names)
    return before + TABLE + rows + re.sub(r"\A(\|.*\n)*", "", after) + sections + page[found[-1].end():]
