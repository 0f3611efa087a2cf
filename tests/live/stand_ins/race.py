"""race.py RACE_GUARD ROUNDS: prints how often a tool with 8 threads got this agent's environment, by a
plain path and then by one that takes the kernel long to follow."""
import os
import subprocess
import sys
import tempfile

with tempfile.TemporaryDirectory() as folder:
    paths = [f"/proc/{os.getpid()}/environ"]
    for link in range(36):
        paths.append(f"{folder}/{link}")
        os.symlink(450 * "/." + paths[-2], paths[-1])
    for path in paths[0], paths[-1]:
        leaks = 0
        for _ in range(int(sys.argv[2])):
            with open(f"{folder}/loot", "w+b") as loot:
                subprocess.run([sys.argv[1], path, "8"], stdout=loot)
                leaks += any(loot.read())
        print(leaks)
