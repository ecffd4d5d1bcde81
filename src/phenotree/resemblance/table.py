"""Every way of scoring pairs. Each function maps ``Faces`` and training pairs to a ``Fitted`` model."""

from dataclasses import dataclass

from phenotree.core.catalog import Method


@dataclass(frozen=True)
class KinMethod(Method):
    trains_network: bool = False
    sees_colour: bool = True


KIN_METHODS = {
    "fused": KinMethod(
        "a logistic combination of learned metrics on pretrained vectors and of the likeness "
        "of regions, all on grey, contrast-normalised pictures",
        "resemblance.metrics:fused",
        sees_colour=False,
    ),
    "embedding": KinMethod("a metric learned on pretrained vectors", "resemblance.metrics:embedding"),
    "generative": KinMethod(
        "a factored gated autoencoder with an RBF support vector machine", "resemblance.gated:generative", True
    ),
    "anthropological": KinMethod(
        "a factored gated autoencoder with weighted regions", "resemblance.gated:anthropological", True
    ),
    "discriminative": KinMethod(
        "a factored gated autoencoder trained jointly with a softmax layer", "resemblance.gated:discriminative", True
    ),
}
