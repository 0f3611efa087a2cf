"""Tests of the live sensor over real processes. Each watches only what it starts."""
