"""Whisper as one ONNX graph: the encoder on any number of frames, then one step of the decoder.

The graph takes `mel` (1 × bands × frames), and returns:

- `frames`, the encoder's output, 1 × frames/2 × width;
- `neurons`, the feed-forward activations of the layers at 60% and 75% of the depth, side by side, for the same frames;
- `summary`, the decoder's state, and `logits`, one for each language.
"""

import math
from collections.abc import Callable, Sequence
from typing import BinaryIO, NamedTuple

import numpy as np

from isogloss.runtime.graph import GraphBuilder

_HEAD_WIDTH = 64
# Accent is clearest here: later layers work to remove it.
_TAPPED_DEPTHS = (0.6, 0.75)
_LAST_AXIS = np.array([-1])
_MIDDLE_BYTE = np.array(128, np.uint8)
_ONE = np.array(1, np.float32)


def quantise_weights(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A matrix (inputs × outputs) as int8, with a scale for each output.

    AVX2 adds each two neighbouring products in 16 bits, saturating. No two neighbouring weights of one sign may
    therefore sum to more than 128, and then every processor gives the same product.
    """
    pairs = np.abs(matrix[0::2] + matrix[1::2]).max(axis=0)
    scale = np.maximum(np.maximum(np.abs(matrix).max(axis=0), pairs), 1e-12) / 127
    return np.rint(matrix / scale).astype(np.int8), scale.astype(np.float32)


class _Operand(NamedTuple):
    """Frames ready for a matrix product: floats, or bytes with a scale for each frame."""

    values: str
    scale: str | None


class _Whisper:
    def __init__(self, weight: Callable[[str], np.ndarray], int8: bool, weights: BinaryIO) -> None:
        self.builder = GraphBuilder(weights)
        self.node = self.builder.node
        self.weight = weight
        self.int8 = int8
        self.width = len(weight("encoder.layer_norm.bias"))
        self.heads = self.width // _HEAD_WIDTH
        self.neurons: dict[str, str] = {}

    def operand(self, frames: str) -> _Operand:
        """One scale a tensor would let a few huge activations wipe out the other frames."""
        if not self.int8:
            return _Operand(frames, None)
        largest = self.node("ReduceMax", self.node("Abs", frames), _LAST_AXIS)
        scale = self.node("Div", self.node("Max", largest, np.array(1e-6, np.float32)), np.array(127, np.float32))
        scaled = self.node("Mul", frames, self.node("Reciprocal", scale))
        return _Operand(self.node("QuantizeLinear", scaled, _ONE, _MIDDLE_BYTE), scale)

    def product(self, frames: _Operand, matrix: np.ndarray) -> str:
        if frames.scale is None:
            return self.node("MatMul", frames.values, matrix)
        weights, scale = quantise_weights(matrix)
        product = self.node("com.microsoft.MatMulIntegerToFloat", frames.values, weights, _ONE, scale, _MIDDLE_BYTE)
        return self.node("Mul", product, frames.scale)

    def project(self, frames: _Operand, name: str) -> str:
        return self.product(frames, self.weight(f"{name}.weight").T)

    def linear(self, frames: _Operand, name: str) -> str:
        return self.node("Add", self.project(frames, name), self.weight(f"{name}.bias"))

    def normalise(self, frames: str, name: str) -> str:
        return self.node("LayerNormalization", frames, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))

    def feed_forward(self, frames: str, layer: str) -> str:
        wide = self.linear(self.operand(self.normalise(frames, f"{layer}.final_layer_norm")), f"{layer}.fc1")
        self.neurons[layer] = self.node("Gelu", wide)
        return self.node("Add", frames, self.linear(self.operand(self.neurons[layer]), f"{layer}.fc2"))

    def embed(self, mel: str) -> str:
        frames = mel
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            kernel, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
            frames = self.node("Gelu", self.node("Conv", frames, kernel, bias, pads=[1, 1], strides=[stride]))
        count = self.node("Shape", frames, start=2)
        positions = self.node("Slice", self.weight("encoder.embed_positions.weight"), np.array([0]), count)
        return self.node("Add", self.node("Transpose", frames, perm=[0, 2, 1]), positions)

    def encode(self, mel: str, layers: int) -> str:
        frames = self.embed(mel)
        for layer in (f"encoder.layers.{index}" for index in range(layers)):
            heard = self.operand(self.normalise(frames, f"{layer}.self_attn_layer_norm"))
            mixed = self.node(
                "com.microsoft.MultiHeadAttention",
                self.linear(heard, f"{layer}.self_attn.q_proj"),
                self.project(heard, f"{layer}.self_attn.k_proj"),
                self.linear(heard, f"{layer}.self_attn.v_proj"),
                num_heads=self.heads,
            )
            frames = self.node("Add", frames, self.linear(self.operand(mixed), f"{layer}.self_attn.out_proj"))
            frames = self.feed_forward(frames, layer)
        return self.normalise(frames, "encoder.layer_norm")

    def listen(self, state: str, frames: str, name: str) -> str:
        """Cross-attention for one token.

        The query goes back through the key matrix, and the value matrix is applied after pooling. The result is
        the usual one, but no frame is ever projected.
        """
        own_head = np.repeat(np.eye(self.heads, dtype=np.float32), _HEAD_WIDTH, axis=1)
        queries = self.node("Mul", self.linear(self.operand(state), f"{name}.q_proj"), own_head / _HEAD_WIDTH**0.5)
        probes = self.product(self.operand(queries), self.weight(f"{name}.k_proj.weight"))
        attention = self.node("Softmax", self.node("com.microsoft.FusedMatMul", probes, frames, transB=1))
        values = self.linear(self.operand(self.node("MatMul", attention, frames)), f"{name}.v_proj")
        joined = self.node("ReduceSum", self.node("Mul", values, own_head), np.array([1]))
        return self.linear(self.operand(joined), f"{name}.out_proj")

    def decode(self, frames: str, layers: int, token: np.ndarray) -> str:
        first = token + self.weight("decoder.embed_positions.weight")[0]
        state = self.builder.constant(first.reshape(1, 1, -1))
        for layer in (f"decoder.layers.{index}" for index in range(layers)):
            # A lone token attends only to itself, so self-attention is two matrices, multiplied here into one.
            value, out = (self.weight(f"{layer}.self_attn.{part}_proj.weight") for part in ("v", "out"))
            bias = out @ self.weight(f"{layer}.self_attn.v_proj.bias") + self.weight(f"{layer}.self_attn.out_proj.bias")
            own = self.product(self.operand(self.normalise(state, f"{layer}.self_attn_layer_norm")), (out @ value).T)
            state = self.node("Add", state, self.node("Add", own, bias))
            asking = self.normalise(state, f"{layer}.encoder_attn_layer_norm")
            state = self.node("Add", state, self.listen(asking, frames, f"{layer}.encoder_attn"))
            state = self.feed_forward(state, layer)
        return self.node("Reshape", self.normalise(state, "decoder.layer_norm"), _LAST_AXIS)


def build_graph(
    weight: Callable[[str], np.ndarray],
    *,
    encoder_layers: int,
    decoder_layers: int,
    start_token: int,
    language_tokens: Sequence[int],
    int8: bool,
    weights: BinaryIO,
) -> bytes:
    """The graph, from a function that gives each float32 weight by its name in Transformers.

    The matrices go to `weights`, which must end up beside the graph under that name.
    """
    whisper = _Whisper(weight, int8, weights)
    tokens = weight("decoder.embed_tokens.weight")[[start_token, *language_tokens]]
    frames = whisper.encode("mel", encoder_layers)
    summary = whisper.decode(frames, decoder_layers, tokens[0])
    tapped = sorted({math.ceil(depth * encoder_layers) - 1 for depth in _TAPPED_DEPTHS})
    outputs = {
        "frames": frames,
        "neurons": whisper.node("Concat", *(whisper.neurons[f"encoder.layers.{index}"] for index in tapped), axis=2),
        "summary": summary,
        "logits": whisper.node("MatMul", tokens[1:], summary),
    }
    return whisper.builder.finish({"mel": (1, weight("encoder.conv1.weight").shape[1], "frames")}, outputs)
