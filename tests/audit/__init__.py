"""`picket audit` over stand-in agents, on the real kernel."""
