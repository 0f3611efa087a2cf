# The configuration of the picket service. /usr/share/doc/picket/configuration.md has every key.
# After a change, `sudo picket reload` applies it, or says what is wrong.

# Watch every process. To watch less: {cgroup: /sys/fs/cgroup/agents.slice}
scope: host

# The shipped signatures, and any *.yml that you add to rules.d.
rules: [builtin, /etc/picket/rules.d]

# The service may write only under /var/log/picket and /var/lib/picket.
outputs:
  - {to: /var/log/picket/alerts.jsonl, max_size: 100MiB, keep: 5}
#  - to: opensearch+https://siem.example:9200/picket
#    min_level: medium
#    credentials_file: /etc/picket/siem
#  - {to: "syslog+tls://relay.example:6514"}

# On every record.
#labels: {env: production}

# A known exposure. It is counted as suppressed, and the other rules stay armed.
#accept:
#  - {agent: claude, secrets: [GITHUB_TOKEN], reason: opens pull requests, expires: 2027-06-30}

# Keep all other secrets from tools. Read /usr/share/doc/picket/protect.md before `mode: enforce`.
#protect: {mode: dry-run, block: [pickle_transport]}

# Hosts that tools may take secrets to, beside each secret's own provider.
#allowed_hosts: [ci.example.com, '*.corp.example', 10.0.0.0/8]

# Change a rule's level or folding, or turn it off with `enabled: false`.
#overrides:
#  environ_read_host: {level: low}

# Your own agents, beside the shipped profiles.
#agents:
#  - {name: helpdesk, scripts: [/srv/helpdesk/main.py]}

# Prometheus metrics, at /metrics.
#metrics: {listen: "127.0.0.1:9747"}

# Hosts that share this key give one secret one fingerprint. Make it with `openssl rand -hex 32`.
#fingerprint_key_file: /etc/picket/fleet.key
