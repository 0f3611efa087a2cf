placeholders: {staff: [ada, 'r*t']}
overrides: {r: {level: low, fold: {fields: [exe], window: 1s}}}
accept: [{agent: a, secrets: [K], expires: 2027-01-31}]
rate_limit: {alerts: 1, window: 1m}
---
name: r
logsource: {product: ai_agent, category: all}
acceptable: true
message: '{exe} ran'
detection:
  a: {command|windash|contains|all: [' -x', 'a?b*c'], user|expand: '%staff%'}
  b: [{command|wide|base64offset|contains: cmd}, {script|re|i|m: '^(ab|\u00e9)+c$'}, word]
  c: {host|cidr: 10.0.0.0/9, port|gte: 10, time|week: 4, cwd: null, uid|exists: false}
  filter: {exe|fieldref|endswith: parent_exe, argv|neq|cased: X}
  condition: [1 of them and not filter, a and b]
tests:
  - expect: match
    events:
      - &e {agent: a, user: root, command: 'w /x aXbc word', secrets: [K], truncated: [command]}
      - {<<: *e, exe: /bin/sh, parent_exe: sh, argv: [x], script: "x\nABc"}
      - {agent: a, event_type: connects, host: 10.1.2.3, port: 10, time: '2027-01-31T12:00:00Z'}
