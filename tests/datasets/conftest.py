import socket

import pytest


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache and no local corpora, with downloads sent to a closed loopback port."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # held, so that nothing else listens there
        monkeypatch.setenv("ROUGE_LAB_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("ROUGE_LAB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in ("ROUGE_LAB_DATA", "HF_ENDPOINT", "HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        yield tmp_path / "cache"
