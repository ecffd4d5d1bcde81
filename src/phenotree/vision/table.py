"""Every pretrained encoder. Each function maps published weights to an ONNX model."""

from dataclasses import dataclass

from phenotree.core.catalog import Method


@dataclass(frozen=True)
class Encoder(Method):
    repository: str
    revision: str


DEFAULT_ENCODER = "dinov2-small"
ENCODERS = {
    "dinov2-small": Encoder(
        "DINOv2-small (Oquab et al. 2023)",
        "vision.networks:dinov2",
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    ),
    "resnet50": Encoder(
        "ResNet-50 (He et al. 2016)",
        "vision.networks:resnet50",
        "microsoft/resnet-50",
        "34c2154c194f829b11125337b98c8f5f9965ff19",
    ),
}
