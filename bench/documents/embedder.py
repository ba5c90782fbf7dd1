"""Serves all-MiniLM-L6-v2 as OpenAI's /v1/embeddings, for the benchmark of retrieval.

Usage: python embedder.py PORT CACHE_FILE, after `pip install onnxruntime 'tokenizers<1' huggingface_hub`.
"""

import json
import sqlite3
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

# The ONNX copy of sentence-transformers/all-MiniLM-L6-v2, which reads 256 tokens.
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256


class Embedder:
    """Keeps each text's vector in a file, since the corpus takes minutes to embed."""

    def __init__(self, cache_file: str) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.model = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx"), options)
        self.lock = threading.Lock()
        self.cache = sqlite3.connect(cache_file, check_same_thread=False, isolation_level=None)
        self.cache.execute("PRAGMA synchronous = OFF")
        self.cache.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector TEXT)")

    def embed(self, text: str) -> list[float]:
        with self.lock:
            cached = self.cache.execute("SELECT vector FROM vectors WHERE text = ?", [text]).fetchone()
            if cached:
                return list(json.loads(cached[0]))
            vector = self.compute(text)
            self.cache.execute("INSERT INTO vectors VALUES (?, ?)", [text, json.dumps(vector)])
            return vector

    def compute(self, text: str) -> list[float]:
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self.model.run(None, inputs)[0][0].mean(axis=0)
        return [round(float(x), 6) for x in mean / np.linalg.norm(mean)]


def serve(port: int, embedder: Embedder) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            texts: list[str] = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            data = [{"index": i, "embedding": embedder.embed(text)} for i, text in enumerate(texts)]
            body = json.dumps({"data": data}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]), Embedder(sys.argv[2]))
