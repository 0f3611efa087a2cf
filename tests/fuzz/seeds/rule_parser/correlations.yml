name: r
logsource: {category: process_creation}
detection: {s: [x], condition: s}
tests:
  - expect: match
    events:
      - {command: x, pid: 1, uid: 3, time: '2027-01-31T12:00:00Z'}
      - {command: x, pid: 1, uid: 9, time: '2027-01-31T12:00:30Z'}
      - {command: x, exe: y, time: '2027-01-31T12:05:00Z'}
---
name: f
filter: {rules: any, s: {exe: y}, condition: not s}
---
name: p
correlation: {type: value_percentile, rules: [r], timespan: 1m, condition: {field: uid, percentile: 50, gt: 2}}
---
name: v
correlation: {type: value_count, rules: [r], group-by: [pid], timespan: 1m, condition: {field: uid, gte: 2}}
---
name: t
correlation:
  {type: temporal_ordered, rules: [v, p], group-by: [w], aliases: {w: {v: pid, p: pid}}, timespan: 1h, generate: true}
