"""The neural network that `learned` plays with: what it observes, its forward pass, and how it chooses."""
