"""Events to training targets, and network outputs back to events."""
