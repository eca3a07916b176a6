"""What a user must hear of."""


def test_a_memory_that_stays_open_tells_of_every_redaction(memory, warnings, monkeypatch):
    monkeypatch.setenv("MEMLORE_MODEL", "./none")
    for name in ("staging", "testing"):
        memory.state(fact=f"The {name} database is postgres://app:s3cr3tPw@db/app")
        memory.capture(f"The {name} queue hangs on amqp://app:s3cr3tPw@mq/{name}")
    assert sum("Redacted" in warning for warning in warnings) == 4
