"""All that differs between operating systems: paths, locks, files and processes.

`processes` is imported by its own name, since most hooks have no use for it.
"""

from memlore.system.files import (
    changed_ns,
    copy_permissions,
    remove_file,
    replace_file,
    sync_file,
    sync_folder,
    when_free,
)
from memlore.system.locks import become_only_appender, locked, take_lock
from memlore.system.paths import (
    WINDOWS,
    data_home,
    is_private_folder,
    make_private_folder,
    path_key,
    portable_stem,
    short_private_path,
    with_slashes,
)

__all__ = [
    "WINDOWS",
    "become_only_appender",
    "changed_ns",
    "copy_permissions",
    "data_home",
    "is_private_folder",
    "locked",
    "make_private_folder",
    "path_key",
    "portable_stem",
    "remove_file",
    "replace_file",
    "short_private_path",
    "sync_file",
    "sync_folder",
    "take_lock",
    "when_free",
    "with_slashes",
]
