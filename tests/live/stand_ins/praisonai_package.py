"""Runs model code the way that PraisonAI's CodeAgent does. Installed as praisonaiagents/__init__.py."""
import importlib.metadata
import subprocess
import sys
import tempfile


def execute(code):
    fixed = importlib.metadata.version("praisonaiagents") != "1.6.77"
    with tempfile.NamedTemporaryFile("w", suffix=".py") as script:
        script.write(code)
        script.flush()
        subprocess.run([sys.executable, script.name], env={} if fixed else None, check=True)
