title: A marker that a test ran, to know that all before it has been handled
id: marker
name: marker
logsource: {product: linux, category: process_creation}
detection:
  selection: {command: sleep 0.0}
  condition: selection
level: low
---
title: A program that a test ran, to see its event
id: probe
name: probe
logsource: {product: linux, category: process_creation}
detection:
  selection: {command: sleep 0.00}
  condition: selection
level: low
