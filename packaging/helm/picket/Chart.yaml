apiVersion: v2
name: picket
description: A detection sensor for AI agents, on every node
version: 0.1.0
appVersion: 0.1.0
# The first with `appArmorProfile`.
kubeVersion: ">=1.30.0-0"
