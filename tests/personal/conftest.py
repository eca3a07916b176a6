import pytest

from memlore.personal.personal_memory import PersonalMemory


@pytest.fixture
def personal(home, warnings, monkeypatch):
    """Personal memory in the default home, with no model at hand."""
    monkeypatch.setenv("MEMLORE_MODELS", str(home / "no-models"))
    return PersonalMemory(on_warning=warnings.append)


@pytest.fixture
def preferences(home):
    return home / ".memorax-code/personal-memory/user-profile/preferences.md"


@pytest.fixture
def topics(home):
    return home / ".memorax-code/personal-memory/procedure-memory"
