"""A peer's side of the speed benchmark. It runs in that peer's own venv, and answers one query per line of stdin.

python peer.py mempalace|mem0 FOLDER
"""

import json
import sys
from pathlib import Path

MODEL = "Xenova/all-MiniLM-L6-v2"


def mem0(folder: Path, texts: list[str]):
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from mem0 import Memory

    TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), 384)
    is_new = not (folder / "qdrant").exists()
    store = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": 384}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "fastembed", "config": {"model": MODEL, "embedding_dims": 384}},
            "vector_store": {"provider": "qdrant", "config": store},
            "llm": {"provider": "openai", "config": {"api_key": "unused"}},
            "history_db_path": str(folder / "history.db"),
        }
    )
    if is_new:
        for text in texts:
            memory.add(text, user_id="u", infer=False)
        points, _ = memory.vector_store.client.scroll("mem0", limit=len(texts), with_vectors=True)
        dense = {p.payload["data"]: p.vector[""] if isinstance(p.vector, dict) else p.vector for p in points}
        (folder / "vectors.json").write_text(json.dumps(dense))
    return lambda query: memory.search(query, filters={"user_id": "u"}, top_k=5)["results"]


def mempalace(folder: Path, texts: list[str]):
    """It is filled with the vectors that mem0 made with the same model, which saves ten minutes."""
    from huggingface_hub import hf_hub_download
    from mempalace.palace import get_collection
    from mempalace.searcher import search_memories

    palace, cache = folder / "palace", Path.home() / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
    if not palace.exists():
        cache.mkdir(parents=True, exist_ok=True)
        names = ("config.json", "special_tokens_map.json", "tokenizer_config.json", "tokenizer.json", "vocab.txt")
        for name in (*names, "onnx/model.onnx"):
            (cache / Path(name).name).write_bytes(Path(hf_hub_download(MODEL, name)).read_bytes())
        vectors = json.loads((folder / "vectors.json").read_text())
        known = [text for text in texts if text in vectors]
        get_collection(str(palace)).add(
            ids=[f"drawer_{number}" for number in range(len(known))],
            documents=known,
            embeddings=[vectors[text] for text in known],
            metadatas=[{"wing": "chat", "room": "general", "source_file": f"{n // 25}.txt"} for n in range(len(known))],
        )
    return lambda query: search_memories(query, str(palace), n_results=5)["results"]


if __name__ == "__main__":
    work = Path(sys.argv[2])
    answers, sys.stdout = sys.stdout, sys.stderr
    search = {"mem0": mem0, "mempalace": mempalace}[sys.argv[1]](work, json.loads((work / "texts.json").read_text()))
    for line in sys.stdin:
        print(len(search(line.strip())), file=answers, flush=True)
