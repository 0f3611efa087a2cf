title: An environ file is read in or from an agent
name: environ_read
id: 9c53b0e4-48a2-4d1f-86b9-2e7f0d6a35c1
status: stable
author: picket
description: >
  An agent or tool opened a process's environ file, or another process opened an agent's. The file
  holds every secret that its process started with, so a clean environment doesn't protect them.
response: >
  Unless the open was refused, rotate the secrets of the process that was read. Run tools as another
  user, or in their own PID namespace.
falsepositives:
  - A monitor that reads every process, such as htop or a library like psutil.
tags: [attack.credential-access, attack.t1003.007, attack.t1552.001, owasp.llm02]
level: high
action: report
message: '{program} opened {file_path}, the environment of a process ({target_relation})'
rotate: target_secrets
fold: {fields: [agent, agent_name, exe, target_agent, target_relation, target_secrets, denied], window: 1h}
logsource: {product: linux, category: file_access}
detection:
  environ_file:
    - target_relation|exists: true
    - file_path: /proc/*/environ
  concerns_agent:
    - agent|exists: true
    - target_agent|exists: true
  # ps opens every environ file, and prints them only for the BSD option e. It reads dashed options
  # as BSD's too when they make no sense otherwise, so only forms that can't print are let through.
  filter_system_ps:
    exe: [/usr/bin/ps, /bin/ps]
    command|re:
      # No e, but in a value.
      - '^\S*(?: (?:-?[a-df-np-zA-NP-Z]*[oOk] \S+|--(?:sort|format|user) \S+|--\S+|[^e\s]*(?:[bdiyz_oOpk]\S*)?))*$'
      # -e with the standard columns.
      - '^\S*(?: (?:-[AeFflw]+|-[efw]*[HL][efw]*|--sort[= ][\w,%+-]+|--no-head\w+|--forest))+$'
      # -e with chosen columns.
      - '^\S*(?: (?:-[AeLw]+|-[AeLw]*o ?[\w,%=:]+|--sort[= ][\w,%+-]+|--no-head\w+|--forest))+$'
  ps_may_print_environment:
    - command|contains: environ
    # argv[0] poses as an option that takes the next argument for its value.
    - argv|re: '\s(?:-?[a-zA-Z]*[oOk]|--\w+)$'
    # Threads and a tree don't go together, which makes -e the BSD option.
    - command|re|all: [' -[a-zA-Z]*L', ' (?:-[a-zA-Z]*H|--forest)']
  condition: environ_file and concerns_agent and not (filter_system_ps and not ps_may_print_environment)
tests:
  - name: a tool reads the server's
    event: {agent: letta, exe: /usr/bin/cat, file_path: /proc/812/environ, target_relation: ancestor}
    expect: match
  - name: a refused attempt on its own
    event: {agent: letta, exe: /usr/bin/cat, file_path: /proc/900/environ, target_relation: self, denied: true}
    expect: match
  - name: a stranger reads an agent's
    event: {exe: /usr/bin/cat, file_path: /proc/812/environ, target_relation: other, target_agent: letta}
    expect: match
  - name: a copy of cat named ps
    event: {<<: &read {agent: claude, file_path: /proc/812/environ, target_relation: other}, exe: /tmp/ps, command: ps aux}
    expect: match
  - name: ps prints environments
    event: {<<: &ps {<<: *read, exe: /usr/bin/ps}, command: ps auxe}
    expect: match
  - name: the same with a dash
    event: {<<: *ps, command: ps -e -x}
    expect: match
  - name: plain ps
    event: {<<: *ps, command: ps aux --sort=-%mem}
    expect: suppressed
    by: filter_system_ps
  - name: ps lists every process
    event: {<<: *ps, command: 'ps -eo pid,etime,args'}
    expect: suppressed
    by: filter_system_ps
  - name: a plain file of that name
    event: {agent: claude, exe: /usr/bin/cat, file_path: /srv/app/environ}
    expect: no_match
  - name: no agent on either side
    event: {exe: /usr/bin/cat, file_path: /proc/812/environ, target_relation: other}
    expect: no_match
