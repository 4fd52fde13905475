"""The method `llm`: a language model behind an OpenAI-compatible endpoint codes labels, spans or fields."""
