"""Installs the stand-in agents as pip would, and gives the commands that start them."""
import subprocess

from live.harness import API_KEY, PASSWORD, PYTHON, STAND_INS

SITE = "venv/lib/python3.11/site-packages"
LETTA_SECRETS = {"OPENAI_API_KEY": API_KEY, "LETTA_API_KEY": "sk-let-madeUp0123456789abcdef",
                 "LETTA_PG_URI": f"postgresql://letta:{PASSWORD}@localhost:5432/letta"}
PLAIN_TOOL = "def run():\n    return 6 * 7\n"


def install_metadata(sensor, name, version):
    sensor.write(f"{SITE}/{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")


def letta(sensor, version, *flags, tool=PLAIN_TOOL):
    install_metadata(sensor, "letta", version)
    server = sensor.write("venv/bin/letta", f"#!{PYTHON}\n" + (STAND_INS / "letta_server.py").read_text(), 0o755)
    return [server, "server", *flags, sensor.write("tool_source.py", tool)]


def praisonai(sensor, version, app="praisonaiagents.execute(code)", code="print(6 * 7)"):
    install_metadata(sensor, "praisonaiagents", version)
    package = sensor.write(f"{SITE}/praisonaiagents/__init__.py", (STAND_INS / "praisonai_package.py").read_text())
    # Once it is compiled, only __pycache__ is opened.
    subprocess.run([PYTHON, "-m", "py_compile", package], env=sensor.env, check=True)
    sensor.env["PYTHONPATH"] = str(sensor.folder / SITE)
    sensor.write("app.py", f"import multiprocessing, sys\nimport praisonaiagents\ncode = {code!r}\n"
                           f"if __name__ == '__main__':\n    {app}\n")
    return [PYTHON, "app.py"]
