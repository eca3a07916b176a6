from datetime import datetime

import pytest
from clock import Clock


@pytest.fixture
def clock(monkeypatch):
    """It is noon, so that no test runs into another day."""
    clock = Clock(monkeypatch)
    clock.move(hours=12 - datetime.now().hour)
    return clock
