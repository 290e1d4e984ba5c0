"""A real llama.cpp server on loopback, with SmolLM2-135M-Instruct: enough to prove the protocol, not the quality."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

PACKAGE = "llama.cpp=9222=cpu*"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "whilom"


class NoServer(Exception):
    """This machine has no way to a llama.cpp server."""


class Server(NamedTuple):
    url: str
    key: str


@contextlib.contextmanager
def running():
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "llama.lock"):
        program, weights = _program(), _weights()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = Server(f"http://127.0.0.1:{port}/v1", secrets.token_hex(12))
    options = f"--host 127.0.0.1 --port {port} --api-key {server.key} --ctx-size 2048 --parallel 1 --threads 1"
    with tempfile.TemporaryFile() as log:
        command = [program, "--model", weights, *options.split(), "--no-webui", "--offline", "--no-warmup"]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            _await(server, process, log)
            yield server
        finally:
            process.kill()
            process.wait()


def _await(server, process, log):
    opener, deadline = urllib.request.build_opener(urllib.request.ProxyHandler({})), time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return opener.open(f"{server.url}/health", timeout=5).close()
        except urllib.error.HTTPError as loading:
            loading.close()
        except OSError:
            pass
        time.sleep(0.1)
    log.seek(0)
    raise RuntimeError(f"llama-server did not start:\n{log.read().decode(errors='replace')[-2000:]}")


def _program():
    prefix = CACHE / "llama.cpp"
    if found := shutil.which("llama-server") or shutil.which("llama-server", path=prefix / "bin"):
        return found
    if not shutil.which("micromamba"):
        raise NoServer("neither llama-server nor micromamba is on the PATH")
    command = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", PACKAGE]
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise NoServer(f"micromamba could not install llama.cpp: {done.stderr[-500:]}")
    return prefix / "bin/llama-server"


def _weights():
    path = CACHE / f"smollm2-{REVISION[:8]}.gguf"
    if not path.exists():
        from huggingface_hub import hf_hub_download

        files = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
        try:
            paths = [Path(hf_hub_download(MODEL, file, revision=REVISION)) for file in files]
        except OSError as error:
            raise NoServer(f"{MODEL} can't be downloaded ({type(error).__name__})") from error
        _convert(*(json.loads(each.read_text("utf-8")) for each in paths[:3]), paths[3], path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return path


def _convert(config, tokenizer, chat, weights, path):
    """llama.cpp's own converter is not in its conda package, and needs torch and transformers."""
    try:
        import gguf
    except ImportError as error:
        raise NoServer("the gguf package is missing") from error
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    writer.add_token_merges(
        [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in _tensors(weights):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring dimensions, where transformers rotates the two halves of a head.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(path):
    """A safetensors file of bfloat16, which are the upper halves of floats."""
    import numpy as np

    data = np.memmap(path, np.uint8, "r")
    body = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(bytes(data[8:body])).items():
        if name != "__metadata__":
            start, end = entry["data_offsets"]
            halves = np.asarray(data[body + start : body + end]).view("<u2")
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
