"""An embedder for filling a large store whose texts repeat."""

import numpy as np

from whilom.adapters.models.onnx import OnnxEmbedder


class Remembering:
    """The default model, run once for each distinct text."""

    def __init__(self):
        self.model, self._known = OnnxEmbedder("Xenova/all-MiniLM-L6-v2"), {}
        self.name = self.model.name

    def embed(self, texts):
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known.update(zip(new, self.model.embed(new), strict=True))
        return np.array([self._known[text] for text in texts])
