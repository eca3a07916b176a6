"""memlore's errors as HTTP statuses."""

from memlore.errors import InputError, LockTimeoutError, MemloreError, NotFoundError

CHANGED_ON_DISK = "This entry has changed on disk since you opened it, so nothing was changed."


class ChangedOnDiskError(MemloreError):
    """A form was made from text that is no longer in its file."""


_STATUSES = ((ChangedOnDiskError, 409), (NotFoundError, 404), (InputError, 400), (LockTimeoutError, 503))


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
