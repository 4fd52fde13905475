"""What INCEpTION and WebAnno write: XMI, WebAnno TSV, and whole projects."""
