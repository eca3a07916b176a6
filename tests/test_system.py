from memlore.system import data_home


def test_a_relative_data_folder_of_the_desktop_is_ignored(home, monkeypatch):
    monkeypatch.delenv("MEMLORE_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", "share")
    assert data_home().is_relative_to(home)
