"""The encoders' architectures, as ONNX graphs over their published weights."""

from collections.abc import Mapping

import numpy as np
from onnx import ModelProto

from phenotree.core.arrays import Array
from phenotree.vision.graph import Graph

Weights = Mapping[str, Array]

SIDE = 224


def resnet50(weights: Weights) -> ModelProto:
    """The 2,048 averaged features before the classifier."""
    g = Graph()

    def convolve(x: str, name: str, stride: int = 1) -> str:
        kernel, norm = weights[f"resnet.{name}.convolution.weight"], f"resnet.{name}.normalization"
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        bias = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
        pads = [kernel.shape[-1] // 2] * 4
        return g("Conv", x, kernel * gain[:, None, None, None], bias, strides=[stride] * 2, pads=pads)

    x = g("Relu", convolve("pixels", "embedder.embedder", 2))
    x = g("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate((3, 4, 6, 3)):
        for block in range(depth):
            name, stride = f"encoder.stages.{stage}.layers.{block}", 2 if stage and not block else 1
            shortcut = x if block else convolve(x, f"{name}.shortcut", stride)
            x = g("Relu", convolve(x, f"{name}.layer.0"))
            x = g("Relu", convolve(x, f"{name}.layer.1", stride))
            x = g("Relu", g("Add", convolve(x, f"{name}.layer.2"), shortcut))
    return g.model(SIDE, g("GlobalAveragePool", x))


def dinov2(weights: Weights) -> ModelProto:
    """The 384 numbers of the class token."""
    g, width, heads, layers, grid = Graph(), 384, 6, 12, SIDE // 14

    def normalise(x: str, name: str) -> str:
        return g("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon=1e-6)

    def dense(x: str, name: str, gain: Array | float = 1.0) -> str:
        return g("Gemm", x, weights[f"{name}.weight"].T * gain, weights[f"{name}.bias"] * gain)

    def by_head(x: str, order: list[int]) -> str:
        return g("Transpose", g("Reshape", x, [-1, heads, width // heads]), perm=order)

    def as_tokens(x: str) -> str:
        return g("Transpose", g("Reshape", x, [width, -1]), perm=[1, 0])

    positions, patch = weights["embeddings.position_embeddings"][0], "embeddings.patch_embeddings.projection"
    trained = positions[1:].T.reshape(1, width, 37, 37)
    resized = g("Resize", trained, "", "", [1, width, grid, grid], mode="cubic")
    x = g("Conv", "pixels", weights[f"{patch}.weight"], weights[f"{patch}.bias"], strides=[14, 14])
    x = g("Concat", weights["embeddings.cls_token"][0] + positions[:1], as_tokens(g("Add", x, resized)), axis=0)
    for layer in range(layers):
        name = f"encoder.layer.{layer}"
        attention = f"{name}.attention.attention"
        asking = tokens = normalise(x, f"{name}.norm1")
        if layer == layers - 1:  # only the class token is wanted from here on
            x, asking = g("Slice", x, [0], [1]), g("Slice", tokens, [0], [1])
        query = by_head(dense(asking, f"{attention}.query", (width // heads) ** -0.5), [1, 0, 2])
        key = by_head(dense(tokens, f"{attention}.key"), [1, 2, 0])
        value = by_head(dense(tokens, f"{attention}.value"), [1, 0, 2])
        mixed = g("MatMul", g("Softmax", g("MatMul", query, key)), value)
        mixed = g("Reshape", g("Transpose", mixed, perm=[1, 0, 2]), [-1, width])
        x = g("Add", x, dense(mixed, f"{name}.attention.output.dense", weights[f"{name}.layer_scale1.lambda1"]))
        hidden = g("Gelu", dense(normalise(x, f"{name}.norm2"), f"{name}.mlp.fc1"))
        x = g("Add", x, dense(hidden, f"{name}.mlp.fc2", weights[f"{name}.layer_scale2.lambda1"]))
    return g.model(SIDE, normalise(x, "layernorm"))


def vgg16(weights: Weights) -> ModelProto:
    """The 4,096 features of the second dense layer."""
    g, x = Graph(), "pixels"
    for block in ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28)):
        for layer in block:
            x = g(
                "Relu",
                g("Conv", x, weights[f"features.{layer}.weight"], weights[f"features.{layer}.bias"], pads=[1] * 4),
            )
        x = g("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    x = g("Flatten", x)
    for name in ("pre_logits.fc1", "pre_logits.fc2"):
        x = g("Relu", g("Gemm", x, weights[f"{name}.weight"].reshape(4096, -1), weights[f"{name}.bias"], transB=1))
    return g.model(SIDE, x)
