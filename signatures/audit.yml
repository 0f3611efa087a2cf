# What `picket audit` knows beyond the profiles and the secret catalogue.

# Programs that pass a tool's work to a process outside the agent's tree.
hand_offs:
  - to: a container runtime
    programs: [docker, docker-compose, podman, nerdctl, ctr, crictl, lxc, incus, machinectl]
  - to: a cluster
    programs: [kubectl, oc]
  - to: another host
    programs: [ssh]
  - to: the service manager
    programs: [systemd-run]

# An agent that loads one of these packages, or holds one of these secrets, may run tools elsewhere.
remote_sandboxes:
  - {name: E2B, packages: [e2b, e2b_code_interpreter], variables: [E2B_API_KEY]}
  - {name: Modal, packages: [modal], variables: [MODAL_TOKEN_SECRET]}
  - {name: Daytona, packages: [daytona, daytona_sdk], variables: [DAYTONA_API_KEY]}
  - {name: a Docker daemon, packages: [docker, aiodocker, dockerode]}

# Signatures whose match shows that a tool read its whole environment, or a file of credentials.
environment_signatures: [environment_dump]
file_signatures: [credential_file_read]
