"""Pictures and small networks that the tests of the image side share."""

import numpy as np
import onnx
from matplotlib import cbook
from PIL import Image, ImageDraw
from skimage import data as samples

from phenotree.vision.graph import Graph


def portraits():
    """The public-domain portraits that ship with matplotlib and scikit-image."""
    return Image.open(cbook.get_sample_data("grace_hopper.jpg")).convert("RGB"), Image.fromarray(samples.astronaut())


def shape(corners, rng, side=120):
    image = Image.new("RGB", (side, side), (235, 235, 225))
    turns = np.linspace(0, 2 * np.pi, 2 * corners, endpoint=False) + rng.normal(0, 0.1)
    radii = side * np.resize([0.42, 0.2], 2 * corners) * rng.uniform(0.8, 1, 2 * corners)
    points = np.column_stack([np.cos(turns), np.sin(turns)]) * radii[:, None] + side / 2
    ImageDraw.Draw(image).polygon(points.ravel().tolist(), tuple(rng.integers(0, 120, 3).tolist()))
    return image


def collection(folder, groups=5, size=4, seed=0):
    """Stars with 3, 4, 5... points, one kind a subfolder."""
    rng = np.random.default_rng(seed)
    for corners in range(3, 3 + groups):
        (folder / f"star {corners}").mkdir(parents=True, exist_ok=True)
        for number in range(size):
            shape(corners, rng).save(folder / f"star {corners}" / f"{seed}-{number}.png")
    return folder


def pooling_network(path, side=32, channels_last=False, blocks=4):
    """A network whose output is the mean of each colour in each block of a grid."""
    g = Graph()
    planes = g("Transpose", "pixels", perm=[0, 3, 1, 2]) if channels_last else "pixels"
    model = g.model(
        side, g("Flatten", g("AveragePool", planes, kernel_shape=[side // blocks] * 2, strides=[side // blocks] * 2))
    )
    if channels_last:
        for dimension, size in zip(model.graph.input[0].type.tensor_type.shape.dim, (1, side, side, 3), strict=True):
            dimension.dim_value = size
    onnx.save(model, path)
    return path
