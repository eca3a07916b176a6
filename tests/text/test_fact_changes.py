import pytest

from memlore.text.fact_changes import is_change


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The API port is 8080", "The API port is 9090"),
        ("**Upload limit**: 2 MB", "Upload limit: 8 MB."),
        ("The API port is now 9090", "The API port is 7070"),
        ("The default branch is master", "The default branch is now main"),
        ("Unit tests use Jest", "Unit tests use Vitest instead of Jest"),
        ("Unit tests use Jest", "Unit tests use Vitest instead of Jest, because it starts sooner"),
        ("We use npm", "We use pnpm now, not npm"),
        ("The app runs on Heroku", "The app moved from Heroku to Fly"),
        ("Sessions are stored in Redis", "Sessions are no longer stored in Redis"),
        ("包管理器是 npm", "包管理器改为 pnpm"),
        ("端口是 8080", "端口是 9090"),
        ("缓存: 内存 + 本地文件", "缓存: 改用 Redis"),
        ("The database is MySQL", "The database is now Postgres"),
        ("The linter is `flake8`", "The linter is now `ruff`"),
    ],
)
def test_a_certain_change(old, new):
    assert is_change(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("CI runs on Ubuntu", "CI runs on macOS"),
        ("CI runs on Python 3.11", "CI runs on Python 3.12"),
        ("CI runs clippy", "CI now runs cargo deny"),
        ("We use npm", "We use pnpm"),
        ("The API port is 8080", "The API port is 8080."),
        ("The API port is 8080", "The API port is 9090?"),
        ("The API port is 8080", "The API port is 9090 in staging"),
        ("The API port is 8080", "The admin port is 9090"),
        ("The API port is 8080 and TLS is off", "The API port is 9090"),
        ("The limit is 100 requests", "The limit is 5 uploads"),
        ("A supported version is 3.11", "A supported version is 3.12"),
        ("The report is public", "The report is now cached"),
        ("Unit tests use Jest", "Browser tests use Playwright instead of Jest"),
        ("The worker runs on Heroku", "The app moved from Heroku to Fly"),
        ("Sessions and jobs are stored in Redis", "Sessions are no longer stored in Redis"),
        ("The API is public", "The API is now stable"),
        ("The billing API is public", "The billing API is now stable"),
        ("Alice Moss is a maintainer", "Alice Moss is now a reviewer"),
        ("We dropped Jest", "We switched from Jest to Vitest"),
        ("数据库用户是 admin", "数据库改为 Postgres"),
        ("缓存用于加速首页", "缓存改为 Redis"),
        ("缓存是必须的", "缓存改为本地文件"),
        ("前端的包管理器是 npm", "后端的包管理器改为 pnpm"),
    ],
)
def test_no_certain_change(old, new):
    assert not is_change(old, new)
