"""Finding Whisper's published weights, and the graph that is built from them once."""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from isogloss.runtime.cache import cache_folder, digest, file_digest
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import atomic, write_text
from isogloss.runtime.progress import log

DOWNLOAD_MEGABYTES = {
    "whisper-tiny": 151,
    "whisper-base": 290,
    "whisper-small": 967,
    "whisper-medium": 3056,
    "whisper-large": 6174,
    "whisper-large-v2": 6174,
    "whisper-large-v3": 3087,
    "whisper-large-v3-turbo": 1618,
}

_FILES = ("config.json", "generation_config.json", "model.safetensors")
_GRAPH_REVISION = 3
_DIGEST = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class Checkpoint:
    """Multilingual Whisper weights in the layout of Transformers. `digest` stands for their contents.

    `name` is the published one or else the digest, which is all that a model file may say of a folder.
    """

    digest: str
    name: str = field(repr=False)
    folder: Path = field(repr=False)
    bands: int = field(repr=False)
    encoder_layers: int = field(repr=False)
    decoder_layers: int = field(repr=False)
    start_token: int = field(repr=False)
    languages: tuple[str, ...] = field(repr=False)
    language_tokens: tuple[int, ...] = field(repr=False)

    def graph(self, *, int8: bool) -> Path:
        """The ONNX file, built on first use. Its weights lie beside it, since one file holds 2 GB at most."""
        path = cache_folder() / "encoders" / digest(self.digest, int8, _GRAPH_REVISION) / "graph.onnx"
        if not path.exists():
            self._build(path, int8)
        return path

    def _build(self, path: Path, int8: bool) -> None:
        from safetensors import SafetensorError, safe_open

        from isogloss.features.encoder.graph import build_graph

        log.info("Preparing the encoder. This happens once.")
        try:
            with (
                safe_open(self.folder / "model.safetensors", framework="numpy") as tensors,
                atomic(path) as graph_file,
                atomic(path.with_name("weights")) as weights_file,
                weights_file.open("wb") as weights,
            ):
                graph = build_graph(
                    lambda name: tensors.get_tensor(f"model.{name}").astype("float32", copy=False),
                    encoder_layers=self.encoder_layers,
                    decoder_layers=self.decoder_layers,
                    start_token=self.start_token,
                    language_tokens=self.language_tokens,
                    int8=int8,
                    weights=weights,
                )
                graph_file.write_bytes(graph)
        except (SafetensorError, TypeError) as error:
            raise IsoglossError(
                f"The weights in {self.folder} are damaged or not Whisper's: fetch them again."
            ) from error


def is_reference(name: str) -> bool:
    """Whether this names weights without naming a place on disk."""
    return name in DOWNLOAD_MEGABYTES or bool(_DIGEST.fullmatch(name))


@cache
def find_checkpoint(name: str) -> Checkpoint:
    """By a published name, fetched on first use; by a folder; or by the digest of a folder that was used before."""
    folder = (_recall(name) or _fetch(name)) if is_reference(name) else Path(name).absolute()
    if not folder.is_dir():
        raise IsoglossError(f"There is no encoder '{name}': give a folder or one of {', '.join(DOWNLOAD_MEGABYTES)}.")
    try:
        config, generation = (json.loads((folder / file).read_bytes()) for file in _FILES[:2])
        tokens = {token.strip("<|>"): index for token, index in sorted(generation["lang_to_id"].items())}
        contents = _weights_digest(folder / _FILES[2])
        checkpoint = Checkpoint(
            digest=contents,
            name=name if name in DOWNLOAD_MEGABYTES else contents,
            folder=folder,
            bands=config["num_mel_bins"],
            encoder_layers=config["encoder_layers"],
            decoder_layers=config["decoder_layers"],
            start_token=config["decoder_start_token_id"],
            languages=tuple(tokens),
            language_tokens=tuple(tokens.values()),
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise IsoglossError(f"{folder} must hold a multilingual Whisper model's {', '.join(_FILES)}.") from error
    if _DIGEST.fullmatch(name) and contents != name:
        raise IsoglossError(f"The weights in {folder} have changed since this model was trained: restore them.")
    if _recall(checkpoint.name) != folder:
        write_text(_note(checkpoint.name), json.dumps(str(folder)))
    return checkpoint


def _note(name: str) -> Path:
    return cache_folder() / "encoders" / f"{name}.json"


def _recall(name: str) -> Path | None:
    """Where these weights were last found. That spares later runs the model hub's slow import, and the network."""
    folder = Path(json.loads(_note(name).read_bytes())) if _note(name).exists() else None
    return folder if folder and all((folder / file).exists() for file in _FILES) else None


def _fetch(name: str) -> Path:
    """The folder in the model hub's cache."""
    if name not in DOWNLOAD_MEGABYTES:
        raise IsoglossError(
            "This model was trained with a folder of Whisper weights: run `isogloss identify --model FOLDER` on any "
            "recording once, so that they can be found."
        )
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository = f"openai/{name}"
    paths = [try_to_load_from_cache(repository, file) for file in _FILES]
    if not all(isinstance(path, str) for path in paths):
        log.info("Downloading %s (%d MB) from huggingface.co. This happens once.", name, DOWNLOAD_MEGABYTES[name])
        try:
            paths = [hf_hub_download(repository, file) for file in _FILES]
        except Exception as error:  # The hub's errors, and those of its HTTP library, share no narrower base.
            raise IsoglossError(
                f"Cannot download {name}: check the connection, or give a folder with the files of {repository}."
            ) from error
    return Path(str(paths[-1])).parent


def _weights_digest(path: Path) -> str:
    """Hashing a gigabyte takes longer than identifying a clip, so the result is kept while the file is unchanged."""
    status = path.stat()
    signature = digest(str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    note = cache_folder() / "encoders" / f"{signature}.sha256"
    if not note.exists():
        write_text(note, file_digest(path))
    return note.read_text()
