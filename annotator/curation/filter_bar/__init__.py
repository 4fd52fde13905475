"""The bar with which any page narrows its documents. The filter travels in the address, as `?filter=`.

A view puts `filter_bar(request, sight)` into its context as `bar`, and passes `bar.filter` to `matching`.
Its template includes "filter/bar.html", outside any form of its own.
"""

from annotator.curation.filter_bar.bar import FilterBar, filter_bar

__all__ = ["FilterBar", "filter_bar"]
