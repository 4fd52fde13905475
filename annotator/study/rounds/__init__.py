"""A round from its plan to its end: choosing documents, the preview, progress, closing and deleting."""
