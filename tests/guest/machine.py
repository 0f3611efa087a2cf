"""A QEMU guest with no network, which runs shell commands sent over its second serial port."""
import base64
import select
import shlex
import subprocess
import time

from guest.disk import require
from guest.kernels import BASIC, is_arm64

# Emulation is slow, and slower on a busy machine. No passing test waits this long.
PATIENCE = 400
# The oldest model with SSE4.2, which is all that picket asks for.
CPU = "Nehalem"
# QEMU keeps translated code by its address, so with random addresses each exec translates libc anew.
QUICK = "quiet norandmaps nokaslr mitigations=off cryptomgr.notests init_on_alloc=0"
# On a busy machine the emulated timer is late, and the kernel would take it for broken.
LENIENT = "no_timer_check"


def machine_for(kernel):
    if is_arm64(kernel.name):
        return [require("qemu-system-aarch64"), "-machine", "virt", "-cpu", "cortex-a72",
                "-device", "pci-serial-2x,chardev1=console,chardev2=commands"]
    return [require("qemu-system-x86_64"), "-cpu", CPU, "-serial", "chardev:console", "-serial", "chardev:commands"]


class Guest:
    def __init__(self, kernel, image, console, init="/init", parameters="", flags=()):
        self.console = console
        self.best_hooks = "tracepoint" if kernel.name == BASIC else "fexit"
        # The cloud kernels have NVMe and ext4 built in, so they need no initramfs.
        self.qemu = subprocess.Popen(
            [*machine_for(kernel), "-accel", "tcg", "-m", "1024", "-nic", "none", *flags, "-nodefaults",
             "-display", "none", "-chardev", f"file,id=console,path={console}", "-chardev", "stdio,id=commands",
             "-drive", f"file={image},format=raw,if=none,id=root,snapshot=on", "-device", "nvme,drive=root,serial=1",
             "-kernel", kernel / "vmlinuz", "-append",
             f"root=/dev/nvme0n1 rootwait rw init={init} console=ttyS0 {QUICK} {LENIENT} {parameters}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self):
        try:
            self.await_boot()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.qemu.kill()
        self.qemu.communicate()

    def await_boot(self):
        while not self.read_line().endswith(b"ready"):
            pass

    def read_line(self):
        line, deadline = b"", time.monotonic() + PATIENCE
        while not line.endswith(b"\n"):
            ready, _, _ = select.select([self.qemu.stdout], [], [], max(0, deadline - time.monotonic()))
            chunk = self.qemu.stdout.read1() if ready else b""
            assert chunk, "the guest doesn't answer. Its console:\n" + self.console.read_text(errors="replace")[-3000:]
            line += chunk
        return line.rstrip(b"\r\n")

    def run(self, script, status=0):
        """Runs `script` under `sh -e`, and checks its exit status unless that is None."""
        self.qemu.stdin.write(script.replace("\\", "\\\\").replace("\n", "\\n").encode() + b"\n")
        self.qemu.stdin.flush()
        code, *streams = self.read_line().split(b",")
        out, err = (base64.b64decode(stream).decode(errors="replace") for stream in streams)
        assert status in (None, int(code)), f"{script}\nended with {int(code)}:\n{out}{err}"
        return subprocess.CompletedProcess(script, int(code), out, err)

    def output(self, script):
        return self.run(script).stdout.strip()

    def spawn(self, command, log="/dev/null"):
        """Starts `command` in the background, and gives its pid."""
        return int(self.output(f"{command} </dev/null >{log} 2>&1 & echo $!"))

    def write(self, path, text, mode="644"):
        self.run(f"mkdir -p $(dirname {path}); printf %s {shlex.quote(text)} >{path}; chmod {mode} {path}")

    def wait_until(self, condition, explain="true"):
        """Polls the shell test `condition`. On failure, shows what the command `explain` prints."""
        deadline, pause = time.monotonic() + PATIENCE / 2, 0.1
        while self.run(condition, status=None).returncode:
            assert time.monotonic() < deadline, f"never true: {condition}\n{self.run(explain, status=None).stdout}"
            time.sleep(pause)
            pause = min(2 * pause, 0.5)
