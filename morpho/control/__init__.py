"""The Gymnasium problem: networks that control any environment with vector observations."""
