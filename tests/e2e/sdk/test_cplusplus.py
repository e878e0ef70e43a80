"""Plugins in C++."""

import re
import shutil
from pathlib import Path

import pytest
from support import DEMO, ROOT, SDK_FLAGS, need, perfhost, refusal, run
from tracedata import KINDS, KINDS_TEXT, KINDS_VALUES, TraceRecording

# It throws in the place that THROW_IN names.
THROWER = """
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <perfhost/plugin.h>

static void reach(const std::string &place)
{
    if (place == std::getenv("THROW_IN"))
        throw std::runtime_error("from " + place);
}

struct state {
    std::string greeting = "constructed";
    state() { reach("constructor"); }
    ~state() { std::fputs("destructed\\n", stderr); }
};

PH_HANDLER(on_kinds, state *self, const ph_sample *, ph_host *, const char *path, PH_OPTIONAL(int16_t absent))
{
    reach("handler");
    self->greeting += std::string(" ") + path + std::to_string(absent);
    return PH_CONTINUE;
}

static ph_status on_end(state *self, ph_host *host)
{
    if (ph_option_flag(host, "number"))
        throw 7;
    reach("end");
    ph_printf(host, "%s %s", self->greeting.c_str(), ph_option_text(host, "word"));
    return PH_CONTINUE;
}

PH_PLUGIN(state, .end = on_end, .summary = "Throws", .name = "thrower",
          .options = PH_OPTIONS(PH_FLAG("number", "Throw one", .letter = 'n'),
                                PH_TEXT("word", "WORD", "Say it", .letter = 'w', .default_value = "plain")),
          .destroy = [](state *, ph_host *) { reach("destroy"); },
          .configure = [](state *, ph_host *host) { return PH_ADD_HANDLER(host, "demo:kinds", on_kinds); });
"""


@pytest.fixture(autouse=True)
def recording(empty_folder):
    need("c++")
    made = TraceRecording(KINDS)
    made.trace(KINDS, **KINDS_VALUES)
    made.write()


def test_the_plugin_of_the_readme_is_the_same_in_cplusplus():
    words = ("-i", DEMO / "perf.data", "--symfs", DEMO / "symfs")
    text = perfhost("--plugin", shutil.copy(DEMO / "hottest.c", "hottest.cpp"), *words)
    assert " search\n" in text and text == perfhost("--plugin", shutil.copy(DEMO / "hottest.c", "hottest.c"), *words)


@pytest.mark.parametrize("compiler, standard", [("g++", "gnu++17"), ("clang++", "gnu++20")])
def test_the_c_plugins_of_the_manual_compile_as_cplusplus(compiler, standard):
    need(compiler)
    pages = [ROOT / "README.md", ROOT / "docs/plugins.md"]
    blocks = [text for page in pages for text in re.findall(r"^```c\n(.*?)^```", page.read_text(), re.M | re.S)]
    Path("thrower.cc").write_text(THROWER)
    for number, text in enumerate(blocks):
        Path(f"{number}.cc").write_text(text)
    assert len(blocks) > 2
    run(compiler, f"-std={standard}", "-Wall", "-Werror", "-fsyntax-only", *SDK_FLAGS, *Path().glob("*.cc"))


def test_a_handler_takes_each_type_of_field():
    perfhost("new", "made", "--from", "perf.data")
    assert perfhost("--plugin", shutil.copy("made/made.c", "made.cc")).endswith(f"{KINDS_TEXT}\n")


def test_the_state_is_an_object_and_an_exception_fails_the_plugin(monkeypatch):
    Path("thrower.cc").write_text(THROWER)
    monkeypatch.setenv("THROW_IN", "nowhere")
    assert perfhost("--plugin", "thrower.cc") == "constructed /bin/sh0 plain"
    assert perfhost("--plugin", "thrower.cc", "-w", "other") == "constructed /bin/sh0 other"
    assert "no std::exception" in refusal("--plugin", "thrower.cc", "-n")
    for place in ("constructor", "handler", "end"):
        monkeypatch.setenv("THROW_IN", place)
        message = refusal("--plugin", "thrower.cc")
        assert f"thrower: threw an exception: from {place}" in message
        assert message.count("destructed") == (place != "constructor")
    monkeypatch.setenv("THROW_IN", "destroy")
    assert "while it was being destroyed" in refusal("--plugin", "thrower.cc", status=0)
