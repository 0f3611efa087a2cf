"""Tests of what an operator installs and runs."""
