# Known faults of agents, by the installed version of a profile's `distribution`. `advisories:` in
# the configuration adds entries of this form. With no bound, every version is affected.

- id: letta-pickle-transport
  distribution: letta
  before: 0.16.8
  title: Tool results come back as pickles, so a tool can run code in the server
  mend: Upgrade letta to 0.16.8 or later.

- id: CVE-2026-77938
  distribution: letta
  title: The local sandbox gives tool code the server's database URI and provider keys
  mend: Run tools in an isolated sandbox, or with a minimal environment.

- id: CVE-2026-61447
  distribution: praisonaiagents
  up_to: 1.6.77
  title: CodeAgent ignores sandbox=True and passes its whole environment to the code
  mend: Upgrade praisonaiagents to 1.6.78 or later. Its shell tool and hooks still inherit.
