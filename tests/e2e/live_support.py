"""What the tests of live runs share."""

import time
from pathlib import Path

from support import compile_c

SPIN = "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done"
# Without --no-bpf-event, perf takes a second to end.
QUICK = ("--record-args", "-e cpu-clock:u --no-bpf-event")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def built_program(name, *flags, function="parse"):
    source = Path(f"{name}.c").resolve()
    source.write_text(f"""volatile long sum;
        __attribute__((noipa)) void {function}(void) {{ for (long i = 0; i < 50000000; i++) sum += i; }}
        int main(void) {{ {function}(); }}""")
    return compile_c(source, name, *flags)
