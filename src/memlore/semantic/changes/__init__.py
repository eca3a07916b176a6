"""The change model: it reads an old fact together with a new one, and says whether the old is out of date."""
