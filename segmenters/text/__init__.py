"""Words, offsets, the document record and schemes."""
