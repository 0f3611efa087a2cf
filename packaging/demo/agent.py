"""A stand-in agent that makes three common mistakes, harmlessly. It prints nothing."""
import subprocess
import sys

CLEAN = {"PATH": "/usr/bin:/bin"}


def run_tool(argv: list[str], env: dict[str, str] | None = None) -> None:
    subprocess.run(argv, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)


def main() -> None:
    # The tool gets the agent's whole environment.
    run_tool(["sh", "-c", "date"])
    # The tool's result comes back as a pickle.
    run_tool([sys.executable, "-c", "import pickle, sys; pickle.dump(42, sys.stdout.buffer)"], CLEAN)
    # A tool with a clean environment reads the agent's.
    run_tool(["sh", "-c", "cat /proc/$PPID/environ"], CLEAN)


if __name__ == "__main__":
    main()
