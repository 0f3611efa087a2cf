title: A tool names a secret that it holds
name: secret_read
id: 8a47e1c3-25f9-4b60-9d7e-c4b1a6035f28
status: stable
author: picket
description: A tool's command or script names a secret variable that is in its environment.
response: >
  Find out who wrote the tool's code, and rotate the secret unless this use is intended. If it is,
  list the secret under `accept` in the configuration.
falsepositives:
  - A tool that calls an API with its own key.
  - A search of the source for the variable's name.
tags: [attack.credential-access, attack.t1552, owasp.llm02]
level: medium
action: report
message: '{program}, a tool of {agent}, names {referenced_secrets}'
rotate: referenced_secrets
acceptable: true
fold: {fields: [agent, agent_name, referenced_secrets], window: 1d}
logsource: {product: ai_agent, category: execute_process}
detection:
  tool_names_secret:
    agent_role: tool
    referenced_secrets: '*'
  condition: tool_names_secret
tests:
  - name: a script reads the database URI
    event: {agent: letta, agent_role: tool, secrets: [LETTA_PG_URI], referenced_secrets: [LETTA_PG_URI]}
    expect: match
  - name: a tool names none of its secrets
    event: {agent: letta, agent_role: tool, secrets: [LETTA_PG_URI], referenced_secrets: []}
    expect: no_match
  - name: the agent names its own
    event: {agent: letta, agent_role: agent, secrets: [LETTA_PG_URI], referenced_secrets: [LETTA_PG_URI]}
    expect: no_match
