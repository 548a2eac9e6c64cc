"""Writing ONNX graphs node by node, with no training framework."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

Shape = Sequence[int | str]

_OPSETS = {"": 20, "com.microsoft": 1}
_IR_VERSION = 10


class GraphBuilder:
    """Collects nodes and weights. Values are known by the names that the methods return."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._weights: list[Any] = []

    def constant(self, array: np.ndarray) -> str:
        self._weights.append(numpy_helper.from_array(array, f"w{len(self._weights)}"))
        return str(self._weights[-1].name)

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Add an operator, with arrays among its inputs as constants, and return its first output.

        A name such as `com.microsoft.FastGelu` gives the domain too.
        """
        domain, _, name = operator.rpartition(".")
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"v{len(self._nodes)}"
        self._nodes.append(helper.make_node(name, names, [output], domain=domain, **attributes))
        return output

    def finish(self, inputs: Mapping[str, Shape], outputs: Mapping[str, str]) -> bytes:
        """The serialised graph, given its float inputs' shapes and, by name, the values to return."""
        graph = helper.make_graph(
            self._nodes + [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()],
            "isogloss",
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._weights,
        )
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString())
