import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, and leaves the user's caches and servers alone."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.with_name(tmp_path.name + "-cache")))
    for name in ("DEBUGINFOD_URLS", "PERFHOST_PLUGIN_PATH"):
        monkeypatch.delenv(name, raising=False)
