"""What holds with and without libipt: the option's value, and traces that are not decoded."""

import struct

import perfdata as d
import pytest
from pt.support import has_decoder
from support import PERFHOST, counts, plugin_from, refusal, run

AUXTRACE_INFO, AUXTRACE = 70, 71
AUX_PRINTER = """
static ph_status on_aux(int *self, const ph_aux_record *piece, ph_host *host)
{
    ph_printf(host, "%u %d %.*s\\n", piece->kind, piece->cpu, (int)piece->data_size, piece->data);
    return PH_CONTINUE;
}
PH_PLUGIN(int, .name = "probe", .summary = "Prints raw pieces", .aux = on_aux);
"""


def with_trace(kind):
    recording = d.Recording()
    recording.add(AUXTRACE_INFO, recording.words(kind, *[1] * 17))
    recording.records.append(recording.framed(AUXTRACE, struct.pack("<3Q4i", 8, 0, 0, 0, -1, 5, 0)) + b"rawbytes")
    recording.sample()
    return recording.write()


def test_a_letter_that_is_not_supported_is_refused_by_name():
    assert "'q' (quick decoding) is not supported" in refusal("count", "-i", with_trace(1), "--itrace=bq", status=2)


@pytest.mark.parametrize(("kind", "name"), [(2, "Intel BTS"), (3, "CoreSight"), (4, "ARM SPE")])
def test_other_traces_reach_plugins_raw_with_a_note(kind, name):
    done = run(PERFHOST, "-i", with_trace(kind), "--plugin", plugin_from(AUX_PRINTER))
    assert done.stdout == f"{kind} 5 rawbytes\n" and f"({name}), which is not decoded" in done.stderr


def test_without_libipt_the_ordinary_samples_still_work():
    if has_decoder():
        pytest.skip("perfhost was built with libipt")
    done = run(PERFHOST, "count", "-i", with_trace(1))
    assert counts(done.stdout) == {"cpu-clock": 1} and "built without libipt" in done.stderr
