"""From uploaded files to stored documents, sheets and gold."""
