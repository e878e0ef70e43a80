"""The installed tree, the .deb, the man page and shell completion, all from outside the checkout."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from perfdata import Recording
from support import PERFHOST, ROOT, SANITIZED, need, perfhost, run

BUILD = PERFHOST.parents[1]
pytestmark = pytest.mark.skipif(SANITIZED, reason="slow, and a sanitizer adds nothing to it")


@pytest.fixture(autouse=True)
def recording(empty_folder):
    made = Recording()
    made.sample(1)
    made.write()


def need_build_tree():
    if not (BUILD / "cmake_install.cmake").exists():
        pytest.skip("PERFHOST is not in a build tree")


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """Installed in one place, then moved to one whose name is hard on shells, make and TOML."""
    need_build_tree()
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "my tools #1")


def assert_whole(prefix):
    host, expected = prefix / "bin/perfhost", perfhost("headers")
    assert run(host, "list", "--format=names").stdout == perfhost("list", "--format=names")
    assert f"file:      {prefix}/" in run(host, "check", "count").stdout
    run(host, "new", "mine", "--lang", "c")
    run("make", "-C", "mine")
    assert run(host, "--plugin", "mine/mine.so").stdout == expected
    assert run(host, "--plugin", "mine/mine.c").stdout == expected
    assert any(prefix.glob("share/man/man1/perfhost.1*"))


def test_a_moved_tree_builds_and_runs_c_plugins(tree):
    assert_whole(tree)


def test_a_moved_tree_builds_rust_plugins(tree):
    need("cargo")
    run(tree / "bin/perfhost", "new", "mine", "--lang", "rust")
    run("cargo", "build", "--release", "--offline", cwd="mine")
    assert run(tree / "bin/perfhost", "--plugin", "mine/target/release/libmine.so").stdout == perfhost("headers")


def test_a_link_to_the_program_finds_the_tree(tree):
    Path("link").symlink_to(tree / "bin/perfhost")
    assert run("./link", "count").stdout == "1 cpu-clock\n"


def test_no_installed_text_or_link_points_into_the_checkout(tree):
    assert run("find", tree, "-xtype", "l").stdout == ""
    assert run("grep", "-rIlF", ROOT, tree, status=1).stdout == ""


def test_the_installed_manual_names_only_what_is_installed(tree):
    for page in tree.rglob("*.md"):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
    for page in [*tree.rglob("*.md"), tree / "share/man/man1/perfhost.1"]:
        for path in re.findall(r"(?:[` ]|/usr/)((?:share|include|lib)/[\w./-]*\w)", page.read_text()):
            assert "perfhost" not in path or (tree / path).exists(), (page, path)


def test_the_tutorial_has_a_recording_for_a_reader_who_may_not_record(tree):
    tutorial = (tree / "share/doc/perfhost/docs/tutorial.md").read_text()
    commands = re.search(r"^\$ cp .*?(?=^```)", tutorial, re.M | re.S)[0].replace("$ ", "").replace("/usr/", '"$0"/')
    done = run("bash", "-ec", commands, tree, env={**os.environ, "PATH": f"{tree}/bin:{os.environ['PATH']}"})
    assert "answer_queries" in done.stdout and done.stderr == ""


def test_cargo_doc_gives_no_warning_in_a_new_project(tree):
    need("cargo", "rustdoc")
    run(tree / "bin/perfhost", "new", "mine", "--lang", "rust")
    assert "warning" not in run("cargo", "doc", "--offline", cwd="mine").stderr


def test_pkg_config_finds_the_sdk(tree):
    shutil.copytree(tree / "share/perfhost/templates/c", "template")
    run("make", "-C", "template", env={**os.environ, "PKG_CONFIG_PATH": str(tree / "lib/pkgconfig")})
    assert perfhost("--plugin", "template/headers.so") == perfhost("headers")


def test_the_cmake_package_builds_the_project_in_the_docs(tree):
    Path("CMakeLists.txt").write_text(re.search(r"```cmake\n(.*?)```", (ROOT / "docs/install.md").read_text(), re.S)[1])
    shutil.copy(ROOT / "templates/c/plugin.c", "mine.c")
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={tree}")
    run("cmake", "--build", "build")
    assert perfhost("--plugin", "build/mine.so") == perfhost("headers")


def assert_reads(*words, **options):
    assert run(*words, "perf.data", **options).stdout == "1 [unknown]\n"


def test_pkg_config_finds_the_reader(tree):
    env = {**os.environ, "PKG_CONFIG_PATH": str(tree / "lib/pkgconfig"), "LD_LIBRARY_PATH": str(tree / "lib")}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "perfhost-reader", env=env).stdout)
    run("cc", tree / "share/perfhost/examples/reader/hottest.c", "-o", "hottest", *flags)
    assert_reads("./hottest", env=env)


def test_the_cmake_package_builds_a_program_on_the_reader(tree):
    Path("CMakeLists.txt").write_text(re.search(r"```cmake\n(.*?)```", (ROOT / "docs/reader.md").read_text(), re.S)[1])
    shutil.copy(tree / "share/perfhost/examples/reader/hottest.c", "stacks.c")
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={tree}")
    run("cmake", "--build", "build")
    assert_reads("build/stacks")


@pytest.mark.parametrize("installed", [False, True])
def test_the_readers_rust_example_builds_without_writing_to_its_folder(tree, installed):
    need("cargo")
    manifest = (tree if installed else BUILD) / "share/perfhost/examples/reader/rust/Cargo.toml"
    run("cargo", "build", "--offline", "--locked", "--manifest-path", manifest, "--target-dir", "target")
    assert_reads("target/debug/hottest")


def options_in(help_text):
    return set(re.findall(r"^  +(?:-\w, )?(--[\w-]+)", help_text, re.M))


def test_the_man_page_is_valid_and_has_every_option_of_every_plugin(tree):
    need("groff")
    done = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", tree / "share/man/man1/perfhost.1")
    assert done.stderr == ""
    assert options_in(perfhost("--help")) - {"--help", "--version"} <= options_in(done.stdout)
    assert set(perfhost("list", "--format=recipes").split()) < set(done.stdout.split("\nRECIPES\n")[1].split())
    for name in [*perfhost("list", "--format=names").split(), "new", "check", "list"]:
        section = re.search(rf"^   {name}\b.*?(?=^ {{0,3}}\S)", done.stdout, re.M | re.S)[0]
        assert options_in(section) >= options_in(perfhost(name, "--help")) - options_in(perfhost("--help"))


def bash_offers(tree, words):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _perfhost "$1"; echo "${COMPREPLY[*]}" """
    return run("bash", "-c", script, tree / "share/bash-completion/completions/perfhost", *words).stdout


def zsh_offers(tree, words):
    """zsh's own completion functions need a terminal, so these stand-ins print what they are given."""
    script = """
        compadd() { if [[ $1 == -a ]]; then print -l -- ${(P)2}; else print -l -- ${@:2}; fi }
        _describe() { print -l -- ${${(P)2}%%:*} }
        _files() { }
        fpath=($1); shift; words=("${(q)1}" "${@:2}"); CURRENT=$#; PREFIX=$words[-1]
        autoload _perfhost; _perfhost | grep -e "^$PREFIX" || true"""
    return run("zsh", "-fc", script, "zsh", tree / "share/zsh/site-functions", *words).stdout


@pytest.mark.parametrize(("shell", "ask"), [("bash", bash_offers), ("zsh", zsh_offers)])
def test_completion_offers_the_real_plugins_options_and_choices(tree, shell, ask):
    need(shell)

    def offers(*words):
        return set(ask(tree, [tree / "bin/perfhost", *words]).split())

    recipes = set(perfhost("list", "--format=recipes").split())
    plugins = set(perfhost("list", "--format=names").split()) | recipes
    assert "futex-waits" in recipes and offers("new", "x", "--example", "") == recipes
    assert offers("") == plugins | {"new", "check", "list"}
    assert offers("-i", "x", "--plugin", "") == offers("check", "") == plugins
    assert offers("--") >= options_in(perfhost("--help")) - {"--help", "--version"}
    assert offers("collapse", "--wei") == offers("--plugin", "collapse", "--wei") == {"--weight"}
    assert offers("--plugin", "collapse", "--plugin", "count", "--wei") == set()
    assert offers("collapse", "--weight", "") == {"auto", "samples", "period", "wall"}
    assert offers("new", "x", "--") == {"--lang", "--from", "--example"}
    assert offers("new", "x", "--lang", "r") == {"rust"}


def test_in_bash_a_plugin_name_does_not_hide_a_file_that_starts_alike(tree):
    for name in ("hottest.c", "hot.txt"):
        Path(name).touch()
    Path("hotel").mkdir()
    for before in ("--plugin", "check"):
        offers = bash_offers(tree, [tree / "bin/perfhost", before, "hot"])
        assert set(offers.split()) == {"hot-branches", "hottest.c", "hotel"}
    assert bash_offers(tree, [tree / "bin/perfhost", "new", "x", "--example", "hot"]) == "hot-branches\n"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    need_build_tree()
    need("cpack", "dpkg-deb", "dpkg-shlibdeps", "file")
    folder = tmp_path_factory.mktemp("deb")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (made,) = folder.glob("perfhost_*.deb")
    return made


def test_lintian_finds_no_error_in_the_deb(package):
    need("lintian")
    assert re.fullmatch(r"[^<>]+ <\S+@\S+>\n", run("dpkg-deb", "-f", package, "Maintainer").stdout)
    assert not re.search("^E: ", run("lintian", "--fail-on", "error", package, timeout=600).stdout, re.M)


def test_the_deb_names_its_dependencies_and_works_when_unpacked(package):
    depends = {entry.split()[0] for entry in run("dpkg-deb", "-f", package, "Depends").stdout.split(",")}
    assert "linux-perf" in run("dpkg-deb", "-f", package, "Recommends").stdout
    for line in run("dpkg-deb", "-c", package).stdout.splitlines():
        assert re.match(r"(l.{9}|.{5}-..-.) root/root .* \./usr/", line), line

    run("dpkg-deb", "-x", package, "un packed")
    prefix = Path("un packed/usr").resolve()
    dynamic = run("readelf", "-d", prefix / "bin/perfhost", *prefix.rglob("*.so")).stdout
    libraries = set(re.findall(r"NEEDED.*\[(.*)\]", dynamic))
    assert len(libraries) > 5 and "RUNPATH" not in dynamic
    owners = re.findall(r"^([^:]+):.*/(.*)$", run("dpkg", "-S", *(f"*/{name}" for name in libraries)).stdout, re.M)
    assert {library for owner, library in owners if owner in depends} == libraries
    assert_whole(prefix)
    shlibs = run("dpkg-deb", "-I", package, "shlibs").stdout
    sonames = re.findall(r"SONAME.*\[(libperfhost.*)\.so\.(\d+)\]", dynamic)
    assert len(sonames) == 2 and sorted(sonames) == sorted(re.findall(r"^(\S+) (\d+) perfhost ", shlibs, re.M))


def test_a_clone_builds_and_installs_without_rust():
    need("git", "cmake")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    run("git", "-c", "safe.directory=*", "clone", "-q", ROOT.as_uri(), "my clone")
    for tool in ("cargo", "rustc", "cbindgen"):
        Path(tool).symlink_to(shutil.which("false"))
    options = {"env": {**os.environ, "PATH": f"{Path.cwd()}:{os.environ['PATH']}"}, "timeout": 1800}
    # Without optimization and debug data it builds several times as fast.
    run("cmake", "-S", "my clone", "-B", "my clone/build", "-DCMAKE_BUILD_TYPE=None", **options)
    run("cmake", "--build", "my clone/build", "-j", os.cpu_count(), **options)
    run("cmake", "--install", "my clone/build", "--prefix", "my prefix", **options)
    shutil.rmtree("my clone")
    assert_whole(Path("my prefix").resolve())
