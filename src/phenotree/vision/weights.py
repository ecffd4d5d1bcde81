"""Pretrained models: fetched by name at a recorded revision, and turned into ONNX once."""

import logging
from pathlib import Path

from phenotree.core.errors import ModelError
from phenotree.vision import cache
from phenotree.vision.table import Encoder

_GRAPH_VERSION = 1


def _download(encoder: Encoder) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(encoder.repository, "model.safetensors", revision=encoder.revision))
    except Exception as error:  # the client passes on the errors of whichever HTTP library it uses
        raise ModelError(
            f"The model {encoder.repository} could not be fetched from huggingface.co ({type(error).__name__}). "
            "Connect to the network for this one download; later runs work offline."
        ) from None


def onnx_model(encoder: Encoder) -> bytes:
    key = f"{encoder.revision}-{_GRAPH_VERSION}"
    if model := cache.recall("models", key):
        return model
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    logging.getLogger("phenotree").info("Fetching and preparing %s. Later runs skip this.", encoder.repository)
    path = _download(encoder)
    try:
        built: bytes = encoder.load()(load_file(path)).SerializeToString()
    except (SafetensorError, KeyError):
        raise ModelError(f"The model file {path.resolve()} is damaged. Delete it and run again.") from None
    cache.remember("models", key, built)
    return built
