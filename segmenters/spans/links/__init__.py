"""Link methods. A span method's setting "links" names one, which is trained and stored with it.

def train(training, layer) -> (facts that are plain JSON, further files)
def load(facts, files)     -> an object with link(text, spans) -> FoundLinks
"""
