import pytest

pytest.register_assert_rewrite("support")
from support import PERFHOST  # noqa: E402


@pytest.fixture(autouse=True, scope="session")
def apart_from_the_user(tmp_path_factory):
    """The user's caches, servers and settings are left alone, also by the fixtures that several tests share."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        for name in ("DEBUGINFOD_URLS", "PERFHOST_PLUGIN_PATH", "PERFHOST_CACHE_MB"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, with an empty cache."""
    monkeypatch.chdir(tmp_path)
    # A plugin's own test finds the program there, also when pytest was started without it.
    monkeypatch.setenv("PERFHOST", str(PERFHOST))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.with_name(tmp_path.name + "-cache")))
