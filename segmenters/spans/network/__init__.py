"""The method `network`: a small convolutional network that is trained with torch and run with numpy."""

from segmenters.method import Files, Settings, Training
from segmenters.spans.network.inference import NetworkTagger

__all__ = ["load", "train"]


def train(training: Training) -> Files:
    from segmenters.spans.network.fitting import fit  # only training may import torch

    return fit(training)


def load(files: Files, settings: Settings) -> NetworkTagger:
    tagger = NetworkTagger(files)
    tagger.predict("Eins, zwei.")  # weights of the wrong shape fail now, not at first use
    return tagger
