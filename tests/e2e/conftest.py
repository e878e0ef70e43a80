import pytest

pytest.register_assert_rewrite("support")
from support import PERFHOST  # noqa: E402


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, and leaves the user's caches and servers alone."""
    monkeypatch.chdir(tmp_path)
    # A plugin's own test finds the program there, also when pytest was started without it.
    monkeypatch.setenv("PERFHOST", str(PERFHOST))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.with_name(tmp_path.name + "-cache")))
    for name in ("DEBUGINFOD_URLS", "PERFHOST_PLUGIN_PATH"):
        monkeypatch.delenv(name, raising=False)
