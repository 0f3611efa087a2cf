"""Small rules and events for the workbench's tests."""
import json

CURL = """\
title: A download is piped to a shell
name: curl_pipe
id: 1001
date: 2027-01-31
level: high
logsource:
  product: linux
  category: process_creation
detection:
  download:
    command|contains|all:
      - curl
      - '| sh'
  filter_ci:
    uid: 1000
  condition: download and not filter_ci
"""


def rule(name, detection, rest="", category="process_creation"):
    return f"---\nname: {name}\nlogsource: {{category: {category}}}\ndetection: {{{detection}}}\n{rest}\n"


def events(*fields):
    return "".join(json.dumps({"event_type": "execute_process", **one}) + "\n" for one in fields)


EVENTS = events({"event_id": "hit", "command": "curl é | sh", "uid": 0},
                {"event_id": "ci", "command": "curl x | sh", "uid": 1000},
                {"event_id": "miss", "command": "curl x"})
