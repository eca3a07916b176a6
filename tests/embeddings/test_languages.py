import pytest

from memlore.embeddings.languages import looks_english

ENGLISH = ["We indent with tabs, not spaces.", "The migration failed because of a lock."]
CODE = ["ls -la /de/en", "src/billing.py: retry_count = 3", "`die das der`", "pnpm 9", ""]


@pytest.mark.parametrize(
    "text",
    [
        "Der Server läuft auf Port 9090 und wird nachts neu gestartet.",
        "Usamos pnpm para instalar las dependencias del proyecto.",
        "Nous déployons le mardi, jamais le vendredi.",
        "Il server è riavviato ogni notte.",
        "Não use npm neste projeto.",
        "De server wordt elke nacht herstart.",
        "Serwer nie działa na porcie 80.",
        "我们使用 pnpm 管理依赖",
        "Сервер слушает порт 9090",
    ],
)
def test_the_majority_of_the_texts_whose_language_shows_decides(text):
    assert not looks_english([text, *CODE])
    assert not looks_english([text] * 3 + ENGLISH)
    assert looks_english([text, *ENGLISH])


@pytest.mark.parametrize("texts", [[], CODE, ["The café in Los Angeles is closed and we moved"]])
def test_without_evidence_of_another_language_it_is_english(texts):
    assert looks_english(texts)


def test_status_suggests_the_multilingual_model_for_a_store_that_is_not_english(memory):
    memory.remember("The API listens on port 9090")
    assert memory.status().advice == []
    for fact in ("我们用pnpm管理依赖", "预报数据每六小时同步一次", "Die Daten werden nicht mit dem Server geteilt"):
        memory.remember(fact)
    assert "multilingual" in memory.status().advice[0]
