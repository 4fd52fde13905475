"""What the methods that tag each token share: tokens, tags from gold, and spans from tags."""
