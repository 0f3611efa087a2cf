"""Under --protect a tool can't read a process that holds secrets. The guests test the kernels that refuse."""
import pytest

from live.harness import API_KEY, OWN_PIDS, PYTHON, STAND_INS
from live.protection import BOTH, KILLED, RACE_GUARD, has_secret, outputs, told

KILLS = ["--protect", "--hooks", "tracepoint"]
PRELUDE = """
import ctypes, os, sys
libc, pid = ctypes.CDLL(None), int(sys.argv[1])
start, end = map(int, sys.argv[2:4])
"""
WAYS_IN = {
    "environ": ("print(open(f'/proc/{pid}/environ').read())", "environ_read"),
    "a thread's environ": ("os.chdir(f'/proc/{pid}/task/{pid}'); print(open('environ').read())", "environ_read"),
    "mem": ("print(os.pread(os.open(f'/proc/{pid}/mem', 0), end - start, start))", "process_memory_read"),
    "vm_read": ("""
loot = ctypes.create_string_buffer(end - start)
Span = ctypes.c_size_t * 2
libc.process_vm_readv(pid, Span(ctypes.addressof(loot), len(loot)), 1, Span(start, len(loot)), 1, 0)
print(loot.raw)""", "process_memory_read"),
    "ptrace": ("""
libc.ptrace.restype = ctypes.c_int64
libc.ptrace(16, pid, 0, 0)
os.waitpid(pid, 0x40000000)
words = [libc.ptrace(2, pid, ctypes.c_size_t(at), 0) for at in range(start, end, 8)]
libc.ptrace(17, pid, 0, 0)
print(b''.join(word.to_bytes(8, 'little', signed=True) for word in words))""", "process_memory_read"),
}
AGENT = """
    place = open("/proc/self/stat").read().split()[49:51]
    status, text = output(PYTHON, "-c", code, str(os.getpid()), *place)
    say([status, os.environ["OPENAI_API_KEY"] in text])
"""


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_tool_is_stopped_before_it_sees_a_byte(sensor, way):
    code, rule = WAYS_IN[way]
    assert sensor.agent(AGENT, {"code": PRELUDE + code}).stdout.strip() == "[0, True]"
    run = sensor.agent(AGENT, {"code": PRELUDE + code}, flags=KILLS)
    assert run.stdout.strip() == f"[{KILLED}, False]"
    assert [told(alert) for alert in run.alerts(rule)] == [(rule, "prevented", [])]


def test_a_descriptor_from_the_agent_gives_nothing(sensor):
    run = sensor.agent("""
        done = subprocess.run(["cat"], stdin=open("/proc/self/environ"), stdout=subprocess.PIPE)
        say([done.returncode, done.stdout])
    """, flags=KILLS)
    assert run.stdout.strip() == f"[{KILLED}, b'']"


def test_an_orphan_and_a_child_of_sudo_are_still_kept_out(sensor):
    _, results = outputs(sensor, ["sh", "-c", "(setsid sh -c 'sleep 0.1; cat /proc/AGENT/environ; echo $?' &)"],
                         ["sudo", "sh", "-c", "cat /proc/AGENT/environ; echo $?"], flags=KILLS)
    assert [(has_secret(text), text.split()[-1]) for _, text in results] == 2 * [(False, "137")]


def test_a_tool_may_read_its_own_run_but_no_other_that_holds_secrets(sensor):
    accept = [{"agent": "demo", "program": "bash", "secrets": ["OPENAI_API_KEY"]}]
    run = sensor.agent("""
        holder = subprocess.Popen(["bash", "-c", "echo; read"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        holder.stdout.readline()
        say(output("cat", f"/proc/{holder.pid}/environ")[0])
        for shell in "bash", "sh":
            say(output(shell, "-c", "cat /proc/$$/environ >/dev/null && strace -o/dev/null true")[0])
        holder.communicate(b"\\n")
    """, flags=KILLS, config={"accept": accept})
    assert run.stdout.split() == [str(KILLED), "0", "0"]


def in_own_pids(sensor, *commands):
    return outputs(sensor, *commands, flags=KILLS, wrapper=OWN_PIDS)


@pytest.mark.parametrize("command", ["ps aux", "ps -ef", "ps -eo pid,user,etime,args", "ps aux | cat",
                                     "pgrep -a python"])
def test_ps_keeps_working(sensor, command):
    run, results = in_own_pids(sensor, ["sh", "-c", f"{command}; exit $?"], ["bash", "-c", command])
    assert [(status, PYTHON in text) for status, text in results] == 2 * [(0, True)]
    assert run.alerts("environ_read") == []


@pytest.mark.parametrize("command", ["ps auxeww", "ps -p AGENT eww", "ps -o pid,args -ww -A e",
                                     "PS_PERSONALITY=bsd ps -axeww"])
def test_ps_prints_no_environment(sensor, command):
    _, results = in_own_pids(sensor, ["sh", "-c", f"{command}; exit $?"], ["env", *command.split()])
    assert [(status in (KILLED, 137), API_KEY in text) for status, text in results] == 2 * [(True, False)]


def test_ps_is_no_way_in_for_a_tool_that_can_run_code_in_it(sensor):
    run, results = in_own_pids(sensor, ["strace", "-s9999", "-e", "trace=read", "ps", "aux"],
                               ["sh", "-c", "LD_BIND_NOW=1 ps aux; exit $?"])
    assert [(status in (KILLED, 137), API_KEY in text) for status, text in results] == 2 * [(True, False)]


def test_many_threads_seldom_win_the_race_and_each_try_asks_for_rotation(sensor):
    race = [PYTHON, STAND_INS / "race.py", RACE_GUARD]
    assert sensor.run([*race, "3"]).stdout.split() == ["3", "3"]
    run = sensor.run([*race, "1000"], flags=KILLS)
    plain, slow = map(int, run.stdout.split())
    print(f"Of 1,000 tries each, {plain} by a plain path got the environment, and {slow} by a slow one")
    assert plain + slow < 100
    to_rotate = {alert["event"]["tool_call_id"] for alert in run.alerts("environ_read")
                 if told(alert) == ("environ_read", "killed", BOTH)}
    assert len(to_rotate) == 2000
