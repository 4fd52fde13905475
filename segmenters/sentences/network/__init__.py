"""The method `network`: a small network that is trained with torch and run with numpy."""

from safetensors.numpy import load as read_arrays

from segmenters.method import Files, Settings, Training
from segmenters.sentences.network.inference import WEIGHTS_FILE, Network

__all__ = ["load", "train"]


def train(training: Training) -> Files:
    from segmenters.sentences.network.fitting import fit  # only training may import torch

    return fit(training)


def load(files: Files, settings: Settings) -> Network:
    return Network(read_arrays(files[WEIGHTS_FILE]))
