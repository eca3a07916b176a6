"""Move the clock that memlore reads, in this process."""

import time
from datetime import date, datetime, timedelta

from memlore.text import dates


class Clock:
    def __init__(self, monkeypatch):
        self.offset = timedelta()
        clock, real_time = self, time.time

        class MovedDate(date):
            @classmethod
            def today(cls):
                return clock.now().date()

        class MovedTime(datetime):
            @classmethod
            def now(cls, tz=None):
                return clock.now()

        monkeypatch.setattr(dates, "date", MovedDate)
        monkeypatch.setattr(dates, "datetime", MovedTime)
        monkeypatch.setattr(time, "time", lambda: real_time() + clock.offset.total_seconds())

    def now(self):
        return datetime.now() + self.offset

    def today(self):
        return self.now().date().isoformat()

    def move(self, **span):
        self.offset += timedelta(**span)
