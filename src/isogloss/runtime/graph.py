"""Writing ONNX graphs node by node, with no training framework."""

from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data

Shape = Sequence[int | str]

_OPSETS = {"": 20, "com.microsoft": 1}
_IR_VERSION = 10
_PAGE = 4096


class GraphBuilder:
    """Collects nodes and weights. Values are known by the names that the methods return.

    The graph is self-contained unless an open file is given: large arrays then go there, and the graph looks for
    them in a file called `weights` in its own folder.
    """

    def __init__(self, weights: BinaryIO | None = None) -> None:
        self._file = weights
        self._nodes: list[Any] = []
        self._weights: list[Any] = []

    def constant(self, array: np.ndarray) -> str:
        tensor = numpy_helper.from_array(array, f"w{len(self._weights)}")
        if self._file is not None and array.nbytes > _PAGE:
            self._file.write(bytes(-self._file.tell() % _PAGE))
            set_external_data(tensor, "weights", self._file.tell(), array.nbytes)
            self._file.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        self._weights.append(tensor)
        return str(tensor.name)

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
