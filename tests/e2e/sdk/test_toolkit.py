"""The toolkit at its edges: what would be a silently wrong result is right, or fails the plugin."""

from pathlib import Path

import pytest
from perfdata import Recording
from profile_support import Story
from support import PERFHOST, capped, folded, need, perfhost, plugin_from, refusal, run

TABLE = 'self->table = PH_AGGREGATE(host, "t", PH_SUM("sum"));'
SPANS = "self->spans = ph_spans_new(host, 0, 0);"
MEASURE = 'self->measure = ph_measure_new(host, "waits", PH_UNIT_NANOSECONDS);'
BEGIN = "ph_span_begin(host, self->spans, sample, 0);"


def probe(configure="", begin="", sample="", finish="", end="", flags="PH_PLUGIN_AGGREGATES"):
    """The words that run a plugin with these bodies."""
    bodies = {"configure": configure, "begin": begin, "finish": finish, "end": end}
    functions = "".join(
        f"static ph_status {name}(struct s *self, ph_host *host) {{ {body} return PH_CONTINUE; }}\n"
        for name, body in bodies.items()
    )
    return "--plugin", plugin_from(f"""
        struct s {{ ph_counts counts; ph_aggregate table; ph_spans spans; ph_measure measure, other; }};
        {functions}
        static ph_status on_sample(struct s *self, const ph_sample *sample, ph_host *host)
        {{ {sample} return PH_CONTINUE; }}
        PH_PLUGIN(struct s, .name = "probe", .summary = "A probe", .flags = {flags}, .configure = configure,
                  .begin = begin, .sample = on_sample, .finish = finish, .end = end);""")


def csv(*words):
    return perfhost(*words, "--format", "csv").split()[1:]


@pytest.mark.parametrize(
    ("bodies", "cause"),
    [
        ({"begin": TABLE}, "Make it in configure"),
        ({"configure": TABLE, "end": "ph_print_aggregates(host); PH_ADD(host, self->table, 1);"}, "after printing"),
        (
            {"configure": 'PH_AGGREGATE(host, "t", PH_SUM("a"), PH_MEAN("b", .of = "a", .flags = PH_COLUMN_SIGNED));'},
            "cannot be signed by itself",
        ),
        ({"configure": SPANS, "sample": "PH_SPAN_BEGIN_WITH(host, self->spans, sample, 0, int64_t, 1);"}, "8 bytes"),
        ({"configure": "ph_spans_new(host, PH_SPANS_ANY_THREAD | PH_SPANS_PER_PROCESS, 0);"}, "both for any thread"),
        (
            {
                "configure": SPANS + MEASURE,
                "sample": BEGIN
                + "ph_profile_add_span(host, self->measure, ph_span_end(host, self->spans, sample, 0));",
                "flags": "PH_PLUGIN_PROFILES",
            },
            "lack PH_SPANS_STACK",
        ),
    ],
)
def test_a_misuse_fails_the_plugin(bodies, cause):
    assert cause in refusal(*probe(**bodies), *Story().at("main").input())


def test_a_fraction_as_an_input_does_not_compile():
    with pytest.raises(AssertionError, match="float-conversion"):
        probe(configure=TABLE, sample="PH_ADD(host, self->table, sample->period * 0.9);")


def test_a_negative_number_in_an_unsigned_sum_is_a_gap():
    words = *probe(configure=TABLE, sample="PH_ADD(host, self->table, -5);"), *Story().at("main").input()
    done = run(PERFHOST, *words, "--strict", status=None)
    assert done.returncode != 0 and "PH_COLUMN_SIGNED" in done.stderr


def test_the_user_chooses_a_measure_as_the_note_says():
    words = (
        *probe(
            configure=MEASURE + 'self->other = ph_measure_new(host, "x bytes", PH_UNIT_BYTES);',
            sample="ph_profile_add(host, self->measure, sample, 5); ph_profile_add(host, self->other, sample, 7);"
            "ph_profile_add(host, self->other, sample, PH_NO_VALUE);",
            flags="PH_PLUGIN_PROFILES",
        ),
        *Story().at("main").input(),
    )
    assert "pass: --measure 'x bytes'" in run(PERFHOST, *words).stderr
    assert folded(perfhost(*words, "--measure", " X Bytes ", "--strict")) == {"app;main": 7}
    assert "one of: 'waits', 'x bytes'" in refusal(*words, "--measure", "y", status=2)


def test_a_task_that_only_a_payload_names_has_its_own_thread():
    plugin = probe(
        configure=SPANS + 'self->table = PH_AGGREGATE(host, "t", PH_BY_THREAD("thread"), PH_COUNT("count"));',
        sample='ph_select_task(host, self->spans, 77, "target");' + BEGIN,
        finish="PH_EACH_UNFINISHED(host, span, self->spans) PH_ADD(host, self->table, span->thread);",
    )
    assert csv(*plugin, *Story().at("main").input()) == ["target:77,1"]


def test_a_span_of_a_process_is_ended_by_its_threads_alone():
    story = Story()
    story.thread(11, "worker")
    story.process(20, "other")
    story.at("main", time=1000, period=1).at("main", pid=20, time=2000, period=2).at(
        "main", tid=11, time=5000, period=2
    )
    plugin = probe(
        configure="self->spans = ph_spans_new(host, PH_SPANS_PER_PROCESS, 0);" + TABLE,
        sample=f"if (sample->period == 1) {BEGIN}"
        "else PH_ADD(host, self->table, ph_span_end(host, self->spans, sample, 0)->duration);",
    )
    assert csv(*plugin, *story.input()) == ["4000"]


def test_a_call_is_named_as_its_process_numbers_them_also_after_the_last_sample():
    made = Recording()
    made.sample(1)
    made.mmap(2, 0xF7000000, 0x1000, "/lib/ld-linux.so.2")
    made.sample(2)
    made.write()
    table = 'self->table = PH_AGGREGATE(host, "t", PH_BY_SYSCALL("call"), PH_COUNT("count"));'
    add = "PH_ADD(host, self->table, 1);"
    unfinished = probe(SPANS + table, sample=BEGIN + add, finish="PH_EACH_UNFINISHED(host, span, self->spans)" + add)
    assert csv(*unfinished) == ["exit,2", "write,2"]
    assert "Keep its name from the sample" in refusal(*probe(table, finish=add))


def test_spans_that_outlive_their_plugin_cannot_read_the_payloads_of_the_next():
    need("rustc")
    Path("kept.rs").write_text("""
        use perfhost::*;
        thread_local!(static KEPT: std::cell::RefCell<Option<Spans<&'static u64>>> = Default::default());
        #[derive(Default)]
        struct Kept(Spans<u64>);
        impl Plugin for Kept {
            const NAME: &'static str = "kept";
            const SUMMARY: &'static str = "Keeps spans too long";
            const FLAGS: PluginFlags = PluginFlags::AGGREGATES;
            fn configure(&mut self, host: &Setup<'_>) -> Result {
                if KEPT.with(|kept| kept.borrow().is_none()) {
                    let spans = Spans::new(host, SpanFlags::DROP_UNFINISHED)?;
                    KEPT.with(|kept| *kept.borrow_mut() = Some(spans));
                }
                self.0 = Spans::new(host, SpanFlags::DROP_UNFINISHED)?;
                Ok(())
            }
            fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {
                self.0.begin(host, sample, 0, 8);
                let stale = KEPT.with(|kept| kept.borrow().as_ref().and_then(|spans| spans.find(host, sample, 0)));
                assert!(stale.is_none());
                Ok(())
            }
        }
        export!(Kept);""")
    story = Story().at("main")
    words = *story.input("a.data"), *story.input("b.data")[:2], "--jobs", "1"
    assert "used spans that its callback configure did not make" in refusal("--plugin", "kept.rs", *words)


COUNT = "ph_counts_add(host, &self->counts, 0, 1);"
ADD = "PH_ADD(host, self->table, 1);"
ADD_COUNT = "PH_ADD(host, self->table, ph_counts_get(&self->counts, 0));"
READ_SUM = 'const uint64_t sum = ph_aggregate_cell(host, self->table, 0, "sum").integer;'
SECOND = 'self->table = PH_AGGREGATE(host, "second", PH_SUM("sum"));'
WRITE_BY_NAME = (
    'FILE *file = fopen(host->output_path(host), "w"); fprintf(file, "%zu", self->counts.count); fclose(file);'
)


@pytest.mark.parametrize(
    "bodies",
    [
        {"sample": COUNT, "end": TABLE + ADD_COUNT},
        {"configure": TABLE, "sample": COUNT, "end": ADD_COUNT},
        {"configure": TABLE, "sample": COUNT + ADD, "end": ADD_COUNT},
        {"configure": TABLE, "sample": COUNT + ADD, "end": READ_SUM + "(void)sum;" + SECOND + ADD_COUNT},
        {"configure": TABLE, "sample": COUNT + ADD, "end": 'ph_printf(host, "%zu", self->counts.count);'},
        {"configure": TABLE, "sample": COUNT + ADD, "end": WRITE_BY_NAME},
    ],
)
def test_a_result_that_the_state_lacks_is_refused_for_saving_and_merging(bodies):
    words = *probe(**bodies), *Story().at("main").input()
    assert csv(*words)
    for more in ("--save-state", "state"), ("-i", "perf.data"), ("--interval=1s", "--save-state=state{n}"):
        done = run(PERFHOST, *words, *more, status=None)
        assert done.returncode and not done.stdout and "give it save and merge" in done.stderr
    assert not list(Path().glob("state*"))


def test_a_state_with_nothing_in_it_is_refused_by_a_plugin_that_makes_its_table_late():
    perfhost(*probe(), *Story().at("main").input(), "--save-state", "state")
    assert "give it save and merge" in refusal(*probe(end=TABLE), "--merge-state", "state", status=2)


def test_a_table_that_end_makes_from_saved_rows_merges_and_its_notes_come_once():
    end = READ_SUM + SECOND + 'PH_ADD(host, self->table, 10 * sum); ph_note(host, "done");'
    plugin = probe(TABLE + "ph_aggregate_hide(host, self->table);", sample=COUNT + ADD, end=end)
    done = run(PERFHOST, *plugin, *Story().at("main", 2).input(), "-i", "perf.data", "--format=csv")
    assert done.stdout == "sum\n40\n" and done.stderr.count("done") == 1


@pytest.mark.parametrize(
    ("sample", "cause"),
    [
        ("++*PH_ROW(host, &self->counts, -sample->pid / 10);", "by -1"),
        (COUNT + "ph_counts_add(host, &self->counts, UINT32_MAX, 1);", "by -1"),
        ("++*PH_ROW(host, &self->counts, PH_NO_VALUE);", "far past its end"),
        ("++*PH_ROW(host, &self->counts, INT32_MAX);", "far past its end"),
    ],
)
def test_an_index_that_is_no_id_fails_the_plugin(sample, cause):
    assert cause in run(*capped(), *probe(sample=sample), *Story().at("main").input(), status=1).stderr


def test_a_dictionary_has_an_empty_key_for_an_id_that_it_lacks():
    end = """ph_dictionary names = {0}; ph_dictionary_name_id(host, &names, "one");
        ph_printf(host, "[%s] %zu", ph_dictionary_name(&names, UINT32_MAX), ph_dictionary_key_length(&names, 1));"""
    assert perfhost(*probe(end=end), *Story().at("main").input()) == "[] 0"


def test_rust_adds_to_a_profile_by_ids_and_refuses_the_id_that_is_none():
    need("rustc")
    Path("ids.rs").write_text("""
        use perfhost::*;
        #[derive(Default)]
        struct Ids(Measure, IdMap<StackId, u64>);
        impl Plugin for Ids {
            const NAME: &'static str = "ids";
            const SUMMARY: &'static str = "Adds by ids";
            const FLAGS: PluginFlags = PluginFlags::PROFILES;
            fn configure(&mut self, host: &Setup<'_>) -> Result {
                self.0 = Measure::new(host, "weight", Unit::None)?;
                Ok(())
            }
            fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {
                self.0.add_to_stack(host, sample.thread(), sample.comm(), sample.stack(host), 7);
                self.1[StackId::from_index(sample.period() as usize)] += 1;
                Ok(())
            }
        }
        export!(Ids);""")
    assert folded(perfhost("--plugin", "ids.rs", *Story().at("main;lex").input())) == {"app;main;lex": 7}
    assert "stands for none" in refusal("--plugin", "ids.rs", *Story().at("main", period=2**32 - 1).input())
