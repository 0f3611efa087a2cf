# docs/kubernetes.md describes these, and docs/configuration.md the keys of picket's own.

image:
  repository: localhost/picket
  # Empty for the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

outputs:
  - {to: "-", format: json}
#  - {to: "otlp+https://collector.example:4318", credentials_file: /etc/picket/credentials/token}

# Your signatures, by file name. They run beside the shipped ones.
rules: {}

accept: []
#  - {agent: claude, secrets: [GITHUB_TOKEN], pod_namespace: ci, reason: opens pull requests}

protect:
  mode: "off"

# Any other keys of picket.yaml, such as `labels`, `agents` or `overrides`.
config: {}

# A Secret whose entry `key` gives a secret one fingerprint on all nodes. Without it, each node makes its own.
fingerprintKeySecret: ""

# A Secret whose entries appear in /etc/picket/credentials, for the outputs' tokens and certificates.
credentialsSecret: ""

# They have no authentication, so keep agents' pods from this port with a NetworkPolicy.
metrics:
  enabled: false
  port: 9747

# On the node: the spool, the findings, the history and the last good rules.
stateDir: /var/lib/picket

# No limit on CPU: a throttled sensor loses events, and lets held tools go.
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 512Mi}

probeTimeoutSeconds: 10
priorityClassName: ""
nodeSelector: {kubernetes.io/os: linux}
tolerations:
  - operator: Exists
podAnnotations: {}
