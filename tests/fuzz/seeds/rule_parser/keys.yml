title: &t T
level: high
action: block
author: [*t, b]
tags: [attack.t1059]
falsepositives: [a: b]
rotate: secrets
fold: {fields: [exe], window: 1h}
description: >
  text
logsource: {product: linux, service: auditd}
detection:
  s:
    type|base64: x
  condition: all of s*
