"""A tiny made-up image encoder."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WEIGHTS = np.random.default_rng(0).normal(size=(12, 3, 4, 4)).astype(np.float32)


def write_network(path, shape=(1, 3, 16, 16), pooled=True, metadata=None, **saving):
    """One strided convolution and a ReLU. The channels may come first or last in `shape`."""
    last = shape[3] in (1, 3)
    steps = [("Transpose", {"perm": [0, 3, 1, 2]})] * last
    steps += [("Conv", {"strides": [4, 4]}), ("Relu", {})]
    steps += [("GlobalAveragePool", {}), ("Flatten", {})] * pooled
    steps += [("Transpose", {"perm": [0, 2, 3, 1]})] * (last and not pooled)
    nodes = [
        helper.make_node(kind, [f"v{n}", *["w"] * (kind == "Conv")], [f"v{n + 1}"], **attributes)
        for n, (kind, attributes) in enumerate(steps)
    ]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info("v0", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(f"v{len(nodes)}", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(WEIGHTS[:, : shape[3 if last else 1]], "w")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, metadata or {})
    onnx.save(model, path, **saving)
    return path
