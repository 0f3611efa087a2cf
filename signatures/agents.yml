# How agents are recognised. `agents:` in the configuration adds profiles of this form, and
# docs/agents.md describes it. A pattern with no slash is matched against the base name.

- name: letta
  scripts: [letta]
  modules: [letta, letta.main]
  distribution: letta
  traits: [never_starts_shell]
  wrapper_text: ["os.getenv('LETTA_API_KEY')"]

- {name: praisonai, packages: [praisonaiagents], distribution: praisonaiagents}
- {name: autogen, packages: [autogen_ext], distribution: autogen_ext}
- {name: crewai, packages: [crewai], distribution: crewai}
- {name: smolagents, packages: [smolagents], distribution: smolagents}
- {name: langchain, packages: [langchain_community, langchain_experimental], distribution: langchain_community}

- {name: open_interpreter, scripts: ['*/bin/interpreter']}
- {name: openhands, modules: [openhands.agent_server]}
- {name: jupyter, modules: [ipykernel_launcher], distribution: ipykernel}

- name: claude
  executables: [claude, '*/claude/versions/*']
  scripts: [claude, '*/@anthropic-ai/claude-code/cli.js']
- name: codex
  executables: [codex, 'codex-*-linux-*']
  scripts: [codex, '*/@openai/codex/bin/codex.js']
- name: gemini
  executables: [gemini]
  scripts: [gemini, '*/@google/gemini-cli/*']
- name: openclaw
  executables: [openclaw]
  scripts: [openclaw, openclaw.mjs, '*/openclaw/dist/*.js']

- name: mcp_client
  packages:
    - mcp/client/stdio
    - '@modelcontextprotocol/sdk/dist/esm/client'
    - '@modelcontextprotocol/sdk/dist/cjs/client'
    - '@modelcontextprotocol/client'
