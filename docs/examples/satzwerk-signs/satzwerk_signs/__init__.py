"""What the method says about itself. Satzwerk imports this whenever it lists methods, so keep it light."""

from segmenters.method import Method, Setting

METHOD = Method(
    name="signs",
    title="Signs",
    description="Learns how often the signs between two words end a sentence.",
    module="satzwerk_signs.method",
    settings={"fewest": Setting(1, "Ignore signs seen fewer times than this.", low=1)},
)
