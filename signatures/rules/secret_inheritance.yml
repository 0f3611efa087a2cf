title: A tool starts with the agent's secrets
name: secret_inheritance
id: 3f0c9a52-6d1b-4e87-b3a4-71c5d28e90f6
status: stable
author: picket
description: >
  An agent started a tool with secrets in its environment. Reading them makes no system call, so
  they count as exposed from that moment.
response: >
  Start tools with a minimal environment, in an isolated sandbox or under --protect, then rotate any
  secret that they got. If the tool needs them, list them under `accept` in the configuration.
falsepositives:
  - An MCP server or coding CLI that is given a token on purpose.
tags: [attack.credential-access, attack.t1552, owasp.llm02, owasp.llm06]
level: high
action: report
standing: true
message: '{agent} handed {secrets} to its tool {program}: {tool_command}'
withheld: {level: low, message: 'picket kept {withheld_secrets} from {program}, a tool of {agent}: {tool_command}'}
rotate: secrets
acceptable: true
fold: {fields: [agent, agent_name, secrets], window: 1d}
logsource: {product: ai_agent, category: execute_process}
detection:
  entry_with_secrets:
    tool_entry: true
    secrets: '*'
  entry_without_them:
    tool_entry: true
    withheld_secrets: '*'
  condition: 1 of entry_*
tests:
  - name: a tool with a key
    event: {agent: letta, agent_role: tool, tool_entry: true, secrets: [OPENAI_API_KEY]}
    expect: match
  - name: a key that protection withheld
    event: {agent: letta, agent_role: tool, tool_entry: true, secrets: [], withheld_secrets: [OPENAI_API_KEY]}
    expect: match
  - name: a scrubbed environment
    event: {agent: letta, agent_role: tool, tool_entry: true, secrets: []}
    expect: no_match
  - name: a launcher that is about to scrub it
    event: {agent: letta, agent_role: tool, tool_entry: false, exe: /usr/bin/env, secrets: [OPENAI_API_KEY]}
    expect: no_match
  - name: a worker
    event: {agent: letta, agent_role: worker, tool_entry: false, secrets: [OPENAI_API_KEY]}
    expect: no_match
