"""Pretrained models: fetched by name at a recorded revision, and turned into ONNX once."""

import logging
from pathlib import Path

from phenotree.core.arrays import Array
from phenotree.core.catalog import load_function
from phenotree.core.errors import ModelError
from phenotree.vision import cache
from phenotree.vision.table import Encoder

GRAPH_VERSION = 1


def from_hub(encoder: Encoder) -> dict[str, Array]:
    from huggingface_hub import hf_hub_download
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        path = Path(hf_hub_download(encoder.repository, "model.safetensors", revision=encoder.revision))
    except Exception as error:  # the client passes on the errors of whichever HTTP library it uses
        raise ModelError(
            f"The model {encoder.repository} could not be fetched from huggingface.co ({type(error).__name__}). "
            "Connect to the network for this one download; later runs work offline."
        ) from None
    try:
        return load_file(path)
    except SafetensorError:
        raise ModelError(f"The model file {path.resolve()} is damaged. Delete it and run again.") from None


def onnx_model(encoder: Encoder) -> bytes:
    key = f"{encoder.revision}-{GRAPH_VERSION}"
    if model := cache.recall("models", key):
        return model
    logging.getLogger("phenotree").info("Preparing the model %s. Later runs skip this.", encoder.repository)
    built: bytes = encoder.load()(load_function(encoder.weights)(encoder)).SerializeToString()
    cache.remember("models", key, built)
    return built
