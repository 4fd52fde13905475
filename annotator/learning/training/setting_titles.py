"""What the forms call the methods' settings."""

from django.utils.translation import gettext_lazy, pgettext_lazy

TITLES = {
    "abbreviations": gettext_lazy("Abbreviations"),
    "positive": gettext_lazy("Rules that end a sentence"),
    "negative": gettext_lazy("Rules that keep a sentence together"),
    "built_in": gettext_lazy("Use the built-in rules too"),
    "rules": gettext_lazy("Rules"),
    # These go by their names, as on a model's card. A translation adds the name in brackets.
    "balance": pgettext_lazy("setting", "Balance"),
    "bert_learning_rate": pgettext_lazy("setting", "Bert learning rate"),
    "class_weights": pgettext_lazy("setting", "Class weights"),
    "context": pgettext_lazy("setting", "Context"),
    "convolutional_layers": pgettext_lazy("setting", "Convolutional layers"),
    "cost": pgettext_lazy("setting", "Cost"),
    "cutoff": pgettext_lazy("setting", "Cutoff"),
    "dropout": pgettext_lazy("setting", "Dropout"),
    "encoder": pgettext_lazy("setting", "Encoder"),
    "epochs": pgettext_lazy("setting", "Epochs"),
    "everywhere": pgettext_lazy("setting", "Everywhere"),
    "features": pgettext_lazy("setting", "Features"),
    "fine_tune": pgettext_lazy("setting", "Fine tune"),
    "halve_rate_every": pgettext_lazy("setting", "Halve rate every"),
    "hidden_size": pgettext_lazy("setting", "Hidden size"),
    "iterations": pgettext_lazy("setting", "Iterations"),
    "learning_rate": pgettext_lazy("setting", "Learning rate"),
    "legal_abbreviations": pgettext_lazy("setting", "Legal abbreviations"),
    "linear_layers": pgettext_lazy("setting", "Linear layers"),
    "max_tokens": pgettext_lazy("setting", "Max tokens"),
    "other_layouts": pgettext_lazy("setting", "Other layouts"),
    "output": pgettext_lazy("setting", "Output"),
    "recurrent_layers": pgettext_lazy("setting", "Recurrent layers"),
    "unit": pgettext_lazy("setting", "Unit"),
    "vector_epochs": pgettext_lazy("setting", "Vector epochs"),
    "vector_size": pgettext_lazy("setting", "Vector size"),
    "window": pgettext_lazy("setting", "Window"),
}
