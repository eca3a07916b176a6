"""A secret reaches no file, whichever way it comes in. Every value here is made up."""

import pytest
from scripted_session import Session
from shell import files_holding

SHAPES = {
    "Saffron_676": 'DriverManager.getConnection(url, "scott", "§")',
    "244522c20522a2eea617a0703ba94b2f": "dotnet nuget push pkg.nupkg -k §",
    "q7Zk2Xw9Lm4Rt8Vb3NcY": "here's the api key §",
    "hunter22": "das Passwort ist §",
    "swordfish": "app:§@tcp(db:3306)/shop",
}
TEXT = "The lighthouse deploy has a pitfall.\n" + "\n".join(shape.replace("§", each) for each, shape in SHAPES.items())


def converse(session):
    session.prompt(TEXT)
    session.run("cat deploy.txt", TEXT, fails=True)
    session.stop(TEXT)
    return session.transcript


WAYS = {
    "hook": lambda cli, project: converse(Session(project)),
    "import": lambda cli, project: cli("import", converse(Session(project, hooks=False))),
    "remember": lambda cli, project: cli("remember", TEXT),
    "capture": lambda cli, project: cli("capture", "--text", TEXT),
    "offload": lambda cli, project: cli("offload", stdin=TEXT + "\nstep done" * 200),
}


@pytest.mark.parametrize("way", WAYS)
def test_no_file_holds_a_secret(way, memory, cli, project, home):
    WAYS[way](cli, project)
    assert files_holding("lighthouse", project, home)
    assert {secret: files for secret in SHAPES if (files := files_holding(secret, project, home))} == {}
