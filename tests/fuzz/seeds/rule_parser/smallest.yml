name: r
logsource: {category: all}
detection: {s: {exe|re: 'a.b'}, t: [x*y], condition: s or not t}
tests: {event: {agent: a, exe: aXb, command: xy}, expect: match}
