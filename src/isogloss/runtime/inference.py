"""Running ONNX graphs. This is the only module that imports ONNX Runtime."""

import os
from pathlib import Path

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
from onnxruntime import InferenceSession

from isogloss.runtime.errors import IsoglossError


def open_session(graph: bytes | Path, *, threads: int = 1, device: str = "cpu") -> InferenceSession:
    """Prepare a graph that we built or ship. Many threads may run one session at once."""
    if device == "cuda" and "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        raise IsoglossError(
            "--device cuda needs an NVIDIA GPU and the package onnxruntime-gpu in place of onnxruntime."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # Inputs vary in length, so no pattern would be reused.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    provider = "CUDAExecutionProvider" if device == "cuda" else "CPUExecutionProvider"
    session = InferenceSession(graph, options, providers=[provider])
    if provider not in session.get_providers():
        raise IsoglossError("--device cuda found no usable GPU: check the driver with nvidia-smi, or use --device cpu.")
    return session
